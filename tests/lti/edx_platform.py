"""Drives Open edX's platform code, a call for each line of JSON. It runs in that package's own environment."""

import json
import sys

import django
from django.conf import settings

settings.configure(PLATFORM_NAME="Sample edX", USE_I18N=False)
django.setup()

from lti_consumer.data import Lti1p3LaunchData  # noqa: E402
from lti_consumer.lti_1p3.consumer import LtiAdvantageConsumer  # noqa: E402


class Platform:
    def __init__(self, address, tool, client, pem):
        self.address, self.tool, self.client, self.pem = address, tool, client, pem
        self.consumer = self._consumer()

    def _consumer(self):
        launch = f"{self.tool}/lti/launch"
        details = self.address, f"{self.tool}/lti/login", launch, self.client, "1", self.pem, "edx", [launch]
        consumer = LtiAdvantageConsumer(*details, tool_keyset_url=f"{self.tool}/lti/keys")
        consumer.enable_deep_linking(launch, f"{self.address}/chosen")
        return consumer

    def keys(self):
        return self.consumer.get_public_keyset()

    def begin(self, user, role, kind="LtiResourceLinkRequest", email=None, item=None):
        self.consumer = consumer = self._consumer()
        consumer.set_user_data(user, role, email_address=email)
        consumer.set_context_claim("course-v1:Sample+ML+2027", context_title="Sample edX course")
        consumer.set_resource_link_claim("block-1")
        if item:
            consumer.set_dl_content_launch_parameters(item["url"], item["custom"])
            consumer.enable_ags(f"{self.address}/lti-ags", f"{self.address}/lti-ags/1")
        return consumer.prepare_preflight_url(Lti1p3LaunchData(user, role, "config", "block-1", message_type=kind))

    def answer(self, query):
        return self.consumer.generate_launch_request(query)

    def chosen(self, token):
        return self.consumer.check_and_decode_deep_linking_token(token)

    def token(self, form):
        return self.consumer.access_token(form)

    def allows(self, token, scope):
        return self.consumer.check_token(token, [scope])


platform = Platform(**json.loads(input()))
for line in sys.stdin:
    name, arguments = json.loads(line)
    print(json.dumps(getattr(platform, name)(**arguments)), flush=True)
