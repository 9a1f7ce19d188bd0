import pytest

from danraku.daemon.listener import Listeners
from danraku.daemon.settings import Settings


@pytest.mark.parametrize(
    ("peer", "admitted"),
    [("127.0.0.1", True), ("::1", True), ("192.0.2.7", True), ("::ffff:192.0.2.7", True), ("198.51.100.7", False)],
)
def test_only_loopback_and_allowed_networks_are_admitted(peer, admitted):
    settings = Settings(db="kb.db", smtp="127.0.0.1:10025", allow_networks=["192.0.2.0/24"])
    assert Listeners(settings)._is_allowed((peer, 1234)) == admitted
