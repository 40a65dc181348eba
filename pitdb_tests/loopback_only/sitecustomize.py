"""Keeps a Python process from reaching beyond this machine. Tests put this folder on their children's PYTHONPATH."""

import ipaddress
import sys

_HOST_IN = {
    "socket.connect": lambda socket, address: address[0] if isinstance(address, tuple) else None,
    "socket.sendto": lambda socket, address: address[0] if isinstance(address, tuple) else None,
    "socket.getaddrinfo": lambda host, *_: host,
    "socket.gethostbyname": lambda host: host,
}


def _is_loopback(host):
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"


def _refuse_other_hosts(event, arguments):
    if event in _HOST_IN and (host := _HOST_IN[event](*arguments)) and not _is_loopback(host):
        raise RuntimeError(f"Tests may talk to loopback only, not to {host}.")


sys.addaudithook(_refuse_other_hosts)
