"""This computer's addresses on the home network, from the system's list of its interfaces."""

import socket
from contextlib import suppress
from ipaddress import ip_address, ip_network

import psutil

# The likeliest at home first. Containers and company tunnels favour the other two.
PRIVATE = tuple(map(ip_network, ("192.168.0.0/16", "10.0.0.0/8", "172.16.0.0/12")))
# How the names of interfaces begin that lead to tunnels, and to containers and virtual machines.
TUNNELS = ("tun", "utun", "wg")
VIRTUAL = ("docker", "br-", "bridge", "veth", "virbr", "vmnet", "vmware", "vbox")
FAR_AWAY = "192.0.2.1", 9  # reserved for examples, so only the default route leads there


def home_addresses() -> list[str]:
    """The private IPv4 addresses that a phone may reach, that of the default route first."""
    states, usual = psutil.net_if_stats(), _default_route_address()
    ranked = [
        (entry.address != usual, rank, entry.address)
        for name, entries in psutil.net_if_addrs().items()
        if name in states and states[name].isup and not name.lower().startswith(TUNNELS)
        for entry in entries
        if entry.address == usual or not name.lower().startswith(VIRTUAL)
        for rank, network in enumerate(PRIVATE)
        if entry.family == socket.AF_INET and ip_address(entry.address) in network
    ]
    return [address for *_, address in sorted(set(ranked))]


def _default_route_address() -> str | None:
    """Connecting a datagram socket only looks the route up. Nothing is sent."""
    with suppress(OSError), socket.socket(socket.AF_INET, socket.SOCK_DGRAM) as probe:
        probe.connect(FAR_AWAY)
        return probe.getsockname()[0]
    return None
