"""Where other devices can find this machine, read from its own interfaces."""

import ipaddress
import socket

import psutil

from cardnight.table.web.guards import is_every_address

# Home routers use the first of these most. Containers and VPNs tend to use the others.
_LIKELIEST = ("192.168.", "10.", "172.")


def url_of(address: str, port: int) -> str:
    return f"http://{f'[{address}]' if ':' in address else address}:{port}/"


def reachable_urls(listening: str, port: int) -> list[str]:
    """The server's URL at each of its addresses, the likeliest to work first."""
    if not is_every_address(listening):
        return [url_of(listening, port)]
    family = socket.AF_INET6 if ":" in listening else socket.AF_INET
    running = {name for name, stats in psutil.net_if_stats().items() if stats.isup}
    found = [
        ipaddress.ip_address(each.address)
        for name, addresses in psutil.net_if_addrs().items()
        for each in addresses
        if name in running and each.family == family
    ]
    usable = [str(each) for each in found if not (each.is_loopback or each.is_link_local)]
    usable.sort(key=lambda address: [not address.startswith(start) for start in _LIKELIEST])
    return [url_of(address, port) for address in usable]
