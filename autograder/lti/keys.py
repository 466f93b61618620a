"""The course's own key, with which it signs what it sends, and the check of what a platform has signed."""

import secrets
import threading
import time
from contextlib import suppress
from functools import lru_cache
from typing import Any

from cachetools import TTLCache
from joserfc import jwt
from joserfc.errors import JoseError
from joserfc.jwk import RSAKey
from joserfc.jws import JWSRegistry

from autograder.course.course import Course
from autograder.course.schema import lti_keys
from autograder.lti.calls import LmsError, call, new_client

_ALGORITHM = "RS256"
_SIGNED_FOR_SECONDS = 300
_ONLY_RS256 = JWSRegistry(algorithms=[_ALGORITHM], strict_check_header=False)
_fetched: TTLCache[str, list[RSAKey]] = TTLCache(32, 600)
_fetched_lock = threading.Lock()


def public_keys(course: Course) -> dict[str, Any]:
    """The key set that platforms fetch. Canvas refuses a key without `alg` and `use`."""
    key = _own_key(course)
    return {"keys": [{**key.as_dict(private=False), "kid": key.thumbprint(), "alg": _ALGORITHM, "use": "sig"}]}


def sign(course: Course, claims: dict[str, Any]) -> str:
    key, at = _own_key(course), int(time.time())
    fresh = {"iat": at - 5, "exp": at + _SIGNED_FOR_SECONDS, "jti": secrets.token_hex(16)}  # its clock may be behind
    return jwt.encode({"alg": _ALGORITHM, "kid": key.thumbprint()}, claims | fresh, key)


def signed_claims(token: str, keys_url: str) -> dict[str, Any] | None:
    """A token's claims, if one of the keys at this address signed it. They are fetched again if they have changed."""
    with _fetched_lock:
        known = _fetched.get(keys_url, [])
    return _decoded(token, known) or _decoded(token, _fetch(keys_url))


def _decoded(token: str, keys: list[RSAKey]) -> dict[str, Any] | None:
    for key in keys:
        with suppress(JoseError, ValueError, TypeError):
            claims = jwt.decode(token, key, registry=_ONLY_RS256).claims
            return claims if isinstance(claims, dict) else None
    return None


def _fetch(keys_url: str) -> list[RSAKey]:
    with new_client() as client:
        body = call(client, "GET", keys_url).body
    listed, keys = body.get("keys") if isinstance(body, dict) else None, []
    for each in listed[:20] if isinstance(listed, list) else ():
        with suppress(JoseError, ValueError, TypeError, KeyError):  # it may have keys of other kinds
            keys.append(RSAKey.import_key({part: each[part] for part in ("kty", "n", "e")}))
    if not keys:
        raise LmsError(f"There is no RSA key at {keys_url}.")
    with _fetched_lock:
        _fetched[keys_url] = keys
    return keys


def _own_key(course: Course) -> RSAKey:
    database = course.database
    if database.first(lti_keys) is None:
        pem = RSAKey.generate_key(2048).as_pem(private=True).decode("ascii")
        with database.writing():
            if database.first(lti_keys) is None:
                database.insert(lti_keys, [{"number": 1, "pem": pem}])
    return _imported(database.first(lti_keys).pem)


@lru_cache(8)
def _imported(pem: str) -> RSAKey:
    return RSAKey.import_key(pem)
