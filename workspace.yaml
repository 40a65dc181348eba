load_from:
  - python_module:
      module_name: pitdb.definitions
      location_name: pitdb
