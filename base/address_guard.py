"""Which addresses may be connected to. A stranger chooses the URL, so only public ones."""

import socket
from collections.abc import Iterable
from ipaddress import IPv4Address, IPv4Network, IPv6Address, IPv6Network, ip_address

from base.errors import GontError

_NAT64 = IPv6Network("64:ff9b::/96")
_GLOBAL_UNICAST = IPv6Network("2000::/3")
_PROTOCOL_ASSIGNMENTS = IPv4Network("192.0.0.0/24")


def look_up(host: str) -> list[str]:
    return [str(found[4][0]) for found in socket.getaddrinfo(host, None, type=socket.SOCK_STREAM)]


class AddressGuard:
    """Connect to an address that `resolve` gave, never to the name: it may resolve anew."""

    def __init__(self, allow_networks: Iterable[IPv4Network | IPv6Network]) -> None:
        self._allowed = tuple(allow_networks)

    def allows(self, address: str) -> bool:
        ip = ip_address(address)
        if isinstance(ip, IPv6Address):
            carried = IPv4Address(int(ip) & 0xFFFFFFFF) if ip in _NAT64 else None
            ip = ip.ipv4_mapped or ip.sixtofour or carried or ip
        if any(ip in network for network in self._allowed):
            return True
        if isinstance(ip, IPv6Address):
            return ip.is_global and ip in _GLOBAL_UNICAST
        return ip.is_global and not ip.is_multicast and ip not in _PROTOCOL_ASSIGNMENTS

    def require(self, address: str) -> None:
        if not self.allows(address):
            raise GontError(
                "private_address",
                f"{address} is not a public address. To allow it, list its range in "
                "crawl.allow_networks.",
            )

    def resolve(self, host: str) -> list[str]:
        """The allowed addresses of a name or a literal, in a steady order. This blocks."""
        try:
            found = sorted(set(look_up(host)))
        except (OSError, UnicodeError) as error:
            raise GontError("dns", f"{host} has no address: {error}") from None
        allowed = [address for address in found if self.allows(address)]
        if not allowed:
            self.require(found[0])
        return allowed
