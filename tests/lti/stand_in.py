"""A strict LMS on a loopback port, under TLS. It has Canvas's rules and Moodle's at once, and misbehaves on request.

It shares no code with the product. What it finds wrong with a request goes in `complaints`, which fails the test.
"""

import html
import json
import re
import secrets
import ssl
import threading
import time
from collections import Counter, defaultdict
from contextlib import contextmanager, suppress
from datetime import datetime, timedelta, timezone
from functools import cache
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlencode, urlsplit

import httpx
from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from joserfc import jwt
from joserfc.jwk import KeySet, RSAKey

LTI = "https://purl.imsglobal.org/spec/lti/claim/"
DL = "https://purl.imsglobal.org/spec/lti-dl/claim/"
AGS = "https://purl.imsglobal.org/spec/lti-ags/"
NRPS = "https://purl.imsglobal.org/spec/lti-nrps/"
CANVAS = "https://canvas.instructure.com/lti/submission"
ROLE = "http://purl.imsglobal.org/vocab/lis/v2/membership"
LEARNER, TEACHER = [f"{ROLE}#Learner"], [f"{ROLE}#Instructor"]
ASSISTANT = [*TEACHER, f"{ROLE}/Instructor#TeachingAssistant"]
SCOPES = [f"{AGS}scope/score", f"{AGS}scope/lineitem", f"{NRPS}scope/contextmembership.readonly"]
CLIENT, DEPLOYMENT, AUDIENCE = "10000000000007", "7:abc", "https://audience.example/token"
PAGE_SIZE = 50
_STORAGE = """<script>const kept = {}; addEventListener("message", ({data, source, origin}) => {
  if (data.subject === "lti.put_data") kept[origin + data.key] = data.value;
  else if (data.subject !== "lti.get_data") return;
  top.stored = Object.keys(kept).length;
  const {subject, message_id, key} = data;
  source.postMessage({subject: subject + ".response", message_id, key, value: kept[origin + key]}, origin);
})</script>"""


@cache
def key(name="first"):
    return RSAKey.generate_key(2048, {"kid": name})


def write_certificate(path):
    """A certificate for localhost, with its key."""
    private, name = key().private_key, x509.Name.from_rfc4514_string("CN=localhost")
    at = datetime.now(timezone.utc)
    made = x509.CertificateBuilder(name, name, private.public_key(), 1, at - timedelta(1), at + timedelta(1))
    made = made.add_extension(x509.SubjectAlternativeName([x509.DNSName("localhost")]), False)
    path.write_bytes(made.sign(private, hashes.SHA256()).public_bytes(serialization.Encoding.PEM) + key().as_pem(True))
    return path


class Refusal(Exception):
    pass


@contextmanager
def serving(certificate, tool):
    lms = StandIn(tool)

    class Handler(BaseHTTPRequestHandler):
        protocol_version, disable_nagle_algorithm = "HTTP/1.1", True

        def answer(self):
            body = self.rfile.read(int(self.headers.get("content-length", 0))).decode()
            reply = lms.handle(self.command, self.path, self.headers, body)
            if reply is None:
                self.close_connection = True
                return
            status, content, headers = reply
            is_page = isinstance(content, str)
            content = (content if is_page else json.dumps(content)).encode()
            with suppress(OSError):
                self.send_response(status)
                kind = "text/html" if is_page else "application/json"
                for header in {"Content-Type": kind, "Content-Length": len(content), **headers}.items():
                    self.send_header(*header)
                self.end_headers()
                self.wfile.write(content)

        do_GET = do_POST = answer

        def log_message(self, *said):
            pass

    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain(certificate)
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.socket = tls.wrap_socket(server.socket, server_side=True, do_handshake_on_connect=False)
        server.handle_error = lambda *given: None  # a client that was killed, or that does not trust us
        lms.address = lms.issuer = f"https://localhost:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield lms
        finally:
            lms.wake.set()
            server.shutdown()
    assert lms.complaints == []


class StandIn:
    def __init__(self, tool):
        self.tool, self.key, self.audience = tool, key(), AUDIENCE
        self.complaints, self.requests = [], []
        self.members, self.columns, self.unpublished = [], {}, set()
        self.cells, self.stamps, self.posts, self.submissions = {}, {}, [], Counter()
        self.tokens, self.assertions, self.tool_keys = {}, set(), None
        self.configuration, self.registered, self.claims = {}, None, {}
        # By the last word of a path, what to do with its next requests: None for nothing odd, a status, or one of
        # "hang", "take and hang", "take and drop", "repeat".
        self.faults = defaultdict(list)
        self.hanging, self.wake, self.sending = threading.Event(), threading.Event(), threading.Lock()

    @property
    def details(self):
        """What an instructor would type to register it."""
        addresses = {f"{name}_url": f"{self.address}/{name}" for name in ("auth", "token", "keys")}
        own = {"issuer": self.issuer, "client_id": CLIENT, "audience": self.audience, "sites": self.address}
        return {"name": "Sample LMS", "deployments": DEPLOYMENT, **addresses, **own}

    def login(self, **more):
        return {"iss": self.issuer, "client_id": CLIENT, "login_hint": "a hint", "lti_message_hint": "a&b=c", **more}

    def message(self, subject, roles, *, context="term-1", assignment=None, choosing=None, **more):
        """The claims of a launch."""
        grades = {"scope": SCOPES[:2], "lineitems": f"{self.address}/lineitems?type_id=1"}
        if assignment in self.columns:
            grades["lineitem"] = self.columns[assignment]["id"]
        claims = {
            "sub": subject,
            f"{LTI}message_type": "LtiResourceLinkRequest" if choosing is None else "LtiDeepLinkingRequest",
            f"{LTI}version": "1.3.0",
            f"{LTI}deployment_id": DEPLOYMENT,
            f"{LTI}roles": roles,
            f"{LTI}context": {"id": context, "title": f"Machine Learning, {context}"},
            f"{LTI}custom": {"assignment": assignment} if assignment else [],
            f"{AGS}claim/endpoint": grades,
            f"{NRPS}claim/namesroleservice": {"context_memberships_url": f"{self.address}/members"},
        }
        if choosing is not None:
            usual = {"deep_link_return_url": f"{self.address}/chosen", "accept_types": ["ltiResourceLink"]}
            claims[f"{DL}deep_linking_settings"] = {**usual, "accept_multiple": True, "data": "opaque", **choosing}
        return claims | more

    def authorize(self, query, claims, signer=None):
        """The form that answers a tool's request to sign a user in."""
        fixed = {"scope": "openid", "response_type": "id_token", "response_mode": "form_post", "prompt": "none"}
        expected = {**fixed, **self.login(), "redirect_uri": f"{self.tool}/lti/launch"}
        del expected["iss"]
        assert {name: query.get(name) for name in expected} == expected
        at, signer = int(time.time()), signer or self.key
        whole = {"iss": self.issuer, "aud": CLIENT, "iat": at, "exp": at + 300, "nonce": query["nonce"], **claims}
        return {"state": query["state"], "id_token": jwt.encode({"alg": "RS256", "kid": signer.kid}, whole, signer)}

    def add_column(self, assignment, **item):
        address = f"{self.address}/lineitems/{assignment}/lineitem?type_id=1"
        self.columns[assignment] = {"id": address, "resourceId": assignment, "tag": "autograder", **item}

    def enrol(self, subject, roles=LEARNER, **details):
        self.members.append({"user_id": subject, "roles": roles, "status": "Active", **details})

    def verified(self, token, audience):
        """The claims of something that the tool has signed."""
        if self.tool_keys is None:
            with httpx.Client(trust_env=False, verify=False) as client:
                published = client.get(f"{self.tool}/lti/keys").json()
            assert all((each["alg"], each["use"], "d" in each) == ("RS256", "sig", False) for each in published["keys"])
            self.tool_keys = KeySet.import_key_set(published)
        decoded = jwt.decode(token, self.tool_keys, ["RS256"])
        claims = decoded.claims
        assert decoded.header["kid"] and claims["iss"] == CLIENT and claims["iat"] <= time.time() < claims["exp"]
        if claims["aud"] != audience:
            raise Refusal(400, "the audience is wrong")
        return claims

    def handle(self, method, target, headers, body):
        path = urlsplit(target).path
        name = path.rpartition("/")[2].replace("-", "_")
        self.requests.append(name)
        fault = self.faults[name].pop(0) if self.faults[name] else None
        if isinstance(fault, int):
            more = {"Location": f"{self.address}/elsewhere", "Retry-After": "40"}
            return fault, {"errors": [{"message": "Something went wrong"}]}, more
        reply = None
        try:
            for _ in range({"hang": 0, "repeat": 2}.get(fault, 1)):
                reply = getattr(self, f"_{name}", lambda *given: (404, {}, {}))(method, target, headers, body)
        except Refusal as refusal:
            reply = refusal.args[0], {"errors": {"message": refusal.args[1]}}, {}
        except Exception as error:
            self.complaints.append(f"{method} {target}: {error!r}")
            reply = 400, {}, {}
        if fault in ("hang", "take and hang"):
            self.hanging.set()
            self.wake.wait(60)
        return reply if fault in (None, "repeat") else None

    def _allow(self, headers, scope):
        assert headers["User-Agent"].startswith("autograder/")
        if scope not in self.tokens.get(headers["Authorization"].removeprefix("Bearer "), ()):
            raise Refusal(401, "the token is not valid")

    def _keys(self, *request):
        return 200, {"keys": [{"kty": "EC", "crv": "P-256"}, self.key.as_dict(private=False)]}, {}

    def _token(self, method, target, headers, body):
        form = dict(parse_qsl(body))
        assert (method, form["grant_type"]) == ("POST", "client_credentials")
        assert form["client_assertion_type"] == "urn:ietf:params:oauth:client-assertion-type:jwt-bearer"
        assert headers["User-Agent"].startswith("autograder/") and set(form["scope"].split()) <= set(SCOPES)
        claims, token = self.verified(form["client_assertion"], self.audience), secrets.token_hex()
        assert claims["sub"] == CLIENT and claims["jti"] not in self.assertions
        self.assertions.add(claims["jti"])
        self.tokens[token] = form["scope"].split()
        return 200, {"access_token": token, "token_type": "Bearer", "expires_in": 3600}, {}

    def _paged(self, target, items, size):
        path, _, query = target.partition("?")
        # Only the address that was given out works, to the letter.
        marked = re.fullmatch(r"(?:type_id=1)?|page=bookmark:(\d+)%2Cx;y,z&per_page=50", query)
        assert marked, query
        start = int(marked[1] or 0)
        links = [f'<{self.address}{path}>; rel="first"']
        if start + size < len(items):
            links.append(f'<{self.address}{path}?page=bookmark:{start + size}%2Cx;y,z&per_page=50>; rel="next"')
        return items[start : start + size], {"Link": ",".join(links)}

    def _members(self, method, target, headers, body):
        self._allow(headers, SCOPES[2])
        assert headers["Accept"] == "application/vnd.ims.lti-nrps.v2.membershipcontainer+json"
        page, links = self._paged(target, self.members, PAGE_SIZE)
        return 200, {"id": target, "members": page}, links

    def _lineitems(self, method, target, headers, body):
        self._allow(headers, SCOPES[1])
        assert headers["Accept"] == "application/vnd.ims.lis.v2.lineitemcontainer+json"
        return 200, *self._paged(target, list(self.columns.values()), 2)

    def _scores(self, method, target, headers, body):
        assert self.sending.acquire(blocking=False), "two scores were sent at once"
        try:
            time.sleep(0.002)
            return self._take_score(target, headers, json.loads(body))
        finally:
            self.sending.release()

    def _take_score(self, target, headers, score):
        self._allow(headers, SCOPES[0])
        assert headers["Content-Type"] == "application/vnd.ims.lis.v1.score+json"
        column = re.fullmatch(r"/lineitems/(\w+)/lineitem/scores\?type_id=1", target)[1]
        cell, given, stamp = (column, score["userId"]), score.get("scoreGiven"), score["timestamp"]
        assert re.fullmatch(r"[\d-]{10}T[\d:]{8}\.\d+(Z|[+-]\d\d:\d\d)", stamp), "Canvas wants fractions of a second"
        assert score["activityProgress"] in ("Initialized", "Started", "InProgress", "Submitted", "Completed")
        assert score["gradingProgress"] in ("NotReady", "Failed", "Pending", "PendingManual", "FullyGraded")
        assert given is None or (given >= 0 and score["scoreMaximum"] > 0)
        assert "comment" not in score, "Canvas would repeat it with each post"
        if handed_in := score.get("submission", {}).get("submittedAt"):
            assert datetime.fromisoformat(handed_in) <= datetime.now(timezone.utc)
        if column not in self.columns:
            raise Refusal(404, "The specified resource does not exist")
        if column in self.unpublished:
            raise Refusal(422, "This assignment is still unpublished")
        if not any(each["user_id"] == cell[1] and each["roles"] == LEARNER for each in self.members):
            raise Refusal(422, "User not found in course or is not a student")
        at, last = datetime.fromisoformat(stamp).timestamp(), self.stamps.get(cell, 0)
        assert at >= last, "a score came out of order"
        if int(at) == int(last):
            raise Refusal(409, "Refusing score with an earlier timestamp")
        self.stamps[cell] = at
        self.posts.append((*cell, score))
        self.submissions[cell] += score.get(CANVAS, {}).get("new_submission", True)
        if given is None or score["gradingProgress"] != "FullyGraded":
            self.cells.pop(cell, None)
        else:
            self.cells[cell] = given, score["scoreMaximum"]
        return 200, {}, {}

    def _openid_configuration(self, method, target, headers, body):
        assert headers["Authorization"] == "Bearer the-lms-token"
        names = {"authorization_endpoint": "auth", "token_endpoint": "token", "jwks_uri": "keys"}
        addresses = {name: f"{self.address}/{path}" for name, path in names.items()}
        product = {"https://purl.imsglobal.org/spec/lti-platform-configuration": {"product_family_code": "canvas"}}
        own = {"issuer": self.issuer, "authorization_server": self.audience, "scopes_supported": SCOPES, **product}
        return 200, {**addresses, **own, "registration_endpoint": f"{self.address}/register", **self.configuration}, {}

    def _register(self, method, target, headers, body):
        assert (headers["Authorization"], headers["Content-Type"]) == ("Bearer the-lms-token", "application/json")
        self.registered = tool = json.loads(body)
        assert (tool["application_type"], tool["token_endpoint_auth_method"]) == ("web", "private_key_jwt")
        assert tool["response_types"] == ["id_token"] and {"implicit", "client_credentials"} <= set(tool["grant_types"])
        ours = "https://purl.imsglobal.org/spec/lti-tool-configuration"
        assert {"domain", "target_link_uri", "claims", "messages"} <= tool[ours].keys()
        return 200, {**tool, "client_id": CLIENT, ours: {**tool[ours], "deployment_id": DEPLOYMENT}}, {}

    def _chosen(self, method, target, headers, body):
        claims = self.verified(dict(parse_qsl(body))["JWT"], self.issuer)
        fixed = claims[f"{LTI}message_type"], claims[f"{LTI}version"], claims[f"{LTI}deployment_id"]
        assert (*fixed, claims[f"{DL}data"]) == ("LtiDeepLinkingResponse", "1.3.0", DEPLOYMENT, "opaque")
        self.chosen = claims[f"{DL}content_items"]
        for item in (each["lineItem"] for each in self.chosen if "lineItem" in each):
            self.add_column(item["resourceId"], **item)
        return 200, "<h1>Added</h1>", {}

    def frame(self, address):
        """The address of a page of the LMS that shows this one in a frame."""
        return f"{self.address}/course?{urlencode({'show': address})}"

    def _course(self, method, target, headers, body):
        shown = html.escape(dict(parse_qsl(urlsplit(target).query))["show"])
        page = f"""<!DOCTYPE html><body style="margin:0">
            <script>addEventListener("message", ({{data}}) => window.heard = data.subject)</script>
            <iframe name="forwarding" src="/storage" hidden onload="tool.src = tool.dataset.src"></iframe>
            <iframe id="tool" data-src="{shown}" style="display:block;width:100%;height:100vh;border:0"></iframe>"""
        return 200, page, {}

    def _storage(self, *request):
        return 200, _STORAGE, {}

    def _auth(self, method, target, headers, body):
        form = self.authorize(dict(parse_qsl(urlsplit(target).query)), self.claims)
        fields = "".join(f'<input type="hidden" name="{name}" value="{value}">' for name, value in form.items())
        page = f'<form method="post" action="{self.tool}/lti/launch">{fields}</form>'
        return 200, f"{page}<script>document.forms[0].submit()</script>", {}
