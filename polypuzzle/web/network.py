"""This computer's addresses on the home network, from the system's list of its interfaces."""

import socket
from ipaddress import ip_address, ip_network

import psutil

# The likeliest at home first. Containers and company tunnels favour the other two.
PRIVATE = tuple(map(ip_network, ("192.168.0.0/16", "10.0.0.0/8", "172.16.0.0/12")))
# How the names of interfaces begin that lead to containers, virtual machines and tunnels.
VIRTUAL = ("docker", "br-", "veth", "virbr", "vmnet", "vmware", "vbox", "tun", "utun", "wg")


def home_addresses() -> list[str]:
    """The private IPv4 addresses that a phone may reach, the likeliest first."""
    states = psutil.net_if_stats()
    ranked = [
        (rank, entry.address)
        for name, entries in psutil.net_if_addrs().items()
        if name in states and states[name].isup and not name.lower().startswith(VIRTUAL)
        for entry in entries
        for rank, network in enumerate(PRIVATE)
        if entry.family == socket.AF_INET and ip_address(entry.address) in network
    ]
    return [address for _, address in sorted(set(ranked))]
