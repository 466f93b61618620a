import pytest

from autograder.lti import keys, sender
from tests.lti import stand_in
from tests.lti.campus import Campus
from tests.web.course.conftest import database_url, each_term, quick_passwords, serve, site, term  # noqa: F401


@pytest.fixture(scope="session")
def certificate(tmp_path_factory):
    return stand_in.write_certificate(tmp_path_factory.mktemp("tls") / "localhost.pem")


@pytest.fixture(autouse=True)
def surroundings(monkeypatch, certificate):
    """Only the stand-in's certificate is trusted, and a served course's own sender sleeps unless a test wakes it."""
    monkeypatch.setenv("SSL_CERT_FILE", str(certificate))
    for name in ("no_proxy", "NO_PROXY"):
        monkeypatch.setenv(name, "*")
    monkeypatch.setattr(sender, "PAUSE_SECONDS", 3600)
    monkeypatch.setattr(sender, "_SENDING_SECONDS", 3600)  # so that a round sends all that is due, however slowly
    own = stand_in.key("tool")
    monkeypatch.setattr(keys.RSAKey, "generate_key", _remembering(keys.RSAKey.generate_key, own))
    keys._fetched.clear()


def _remembering(generate, own):
    """Making a key is slow, so every course gets the same."""
    return lambda size, parameters=None: generate(size, parameters) if parameters else own


@pytest.fixture
def strangers(site, certificate):  # noqa: F811
    """A course and an LMS that do not know each other yet."""
    with stand_in.serving(certificate, site.address) as lms:
        yield Campus(site, lms)


@pytest.fixture
def campus(strangers):
    strangers.register()
    strangers.link()
    return strangers
