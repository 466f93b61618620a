"""Registering a platform, by hand and dynamically."""

from autograder.lti.platforms import platforms
from tests.course.term import FIRST
from tests.lti.campus import asked, invitation, value
from tests.lti.stand_in import AUDIENCE, CLIENT, DEPLOYMENT, SCOPES
from tests.web.course.site import PAGE, words


def test_by_hand_a_fault_is_named_and_nothing_typed_is_lost(strangers):
    teacher, details = strangers.teacher, strangers.lms.details
    page = teacher.get("/teach/lms/platforms/new")
    assert [value(page, name) for name in ("login", "launch", "keys")] == [
        f"{strangers.site.address}/lti/{name}" for name in ("login", "launch", "keys")
    ]
    faults = [
        ({"issuer": ""}, "Give the issuer"),
        ({"keys_url": details["keys_url"].replace("https", "http")}, "key set address should be"),
        ({"sites": "*"}, "is not an https address"),
        ({"sites": "https://lms.example;script-src"}, "is not an https address"),
    ]
    for changes, said in faults:
        reply = teacher.submit("/teach/lms/platforms/new", **details | changes)
        assert (reply.status_code, said in words(reply), value(reply, "client_id" + '" type="text')) == (
            422,
            True,
            CLIENT,
        )
    strangers.register()
    assert "already registered" in words(teacher.submit("/teach/lms/platforms/new", **details))
    assert "is registered" in words(teacher.submit("/teach/lms/platforms/new", **details | {"client_id": "second"}))
    teacher.submit("/teach/lms/platforms/2", **details | {"client_id": "second", "deployments": "1, 2 3"})
    assert [each.deployments for each in platforms(strangers.term.course)] == [(DEPLOYMENT,), ("1", "2", "3")]
    strangers.link()
    assert strangers.who("s1", email=FIRST) == FIRST


def test_an_lms_registers_itself_once_with_the_instructors_token(strangers):
    lms, client, address = strangers.lms, strangers.client, invitation(strangers)
    assert client.post("/lti/register/another", data=asked(lms)).status_code == 404
    page = client.get(address, params=asked(lms), headers=PAGE)
    assert page.headers["content-security-policy"].endswith(f"frame-ancestors {lms.address}")
    assert lms.requests == []
    assert 'id="lti-close"' in client.post(address, data=asked(lms)).text
    assert client.post(address, data=asked(lms)).status_code == 404
    assert lms.requests == ["openid_configuration", "register"]

    tool, (platform,) = lms.registered, platforms(strangers.term.course)
    ours = [f"{strangers.site.address}/lti/{name}" for name in ("login", "keys", "launch")]
    assert [tool["initiate_login_uri"], tool["jwks_uri"], *tool["redirect_uris"]] == ours
    assert tool["scope"].split() == SCOPES
    assert (platform.client_id, platform.deployments, platform.audience) == (CLIENT, (DEPLOYMENT,), AUDIENCE)
    assert strangers.term.course.events()[-1].who == strangers.teacher.member.signature
    strangers.link()
    assert strangers.who("s1", email=FIRST) == FIRST


def test_registration_fetches_only_https_follows_no_redirect_and_checks_the_issuer(strangers, monkeypatch):
    lms = strangers.lms

    def refusal(**changes):
        reply = strangers.client.post(invitation(strangers), data=asked(lms, **changes), headers=PAGE)
        assert reply.status_code == 422
        return words(reply)

    plain = lms.address.replace("https", "http")
    assert "must be at an https address" in refusal(openid_configuration=f"{plain}/openid-configuration")
    assert lms.requests == []
    lms.faults["openid_configuration"] = [302]
    assert "it redirects" in refusal()
    for issuer in ("https://other.example", lms.address[:-1], f"{lms.address}/tenant"):
        lms.configuration = {"issuer": issuer}
        assert "in the name of another issuer" in refusal()
    lms.configuration = {"registration_endpoint": f"{plain}/register"}
    assert "not https" in refusal()
    lms.configuration = {"jwks_uri": None}
    assert "jwks_uri is missing" in refusal()
    assert set(lms.requests) == {"openid_configuration"}
    monkeypatch.delenv("SSL_CERT_FILE")
    assert "CERTIFICATE_VERIFY_FAILED" in refusal()
    assert platforms(strangers.term.course) == []
