from pitdb.cli import main

main()
