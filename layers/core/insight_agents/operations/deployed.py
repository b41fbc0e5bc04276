"""A deployed stage as its operator sees it, with their own AWS credentials."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import boto3
from botocore.exceptions import BotoCoreError, ClientError, NoCredentialsError, NoRegionError

from insight_agents.errors import Conflict, InvalidInput, NotFound, Unavailable
from insight_agents.generator.format import some
from insight_agents.operations.aws import Aws, StageSettings
from insight_agents.operations.host import SHOP_CLAIM
from insight_agents.settings import Settings
from insight_agents.wiring import Deps


@contextmanager
def explained() -> Iterator[None]:
    """Turns AWS's failures into a sentence. An operator may see its own words."""
    try:
        yield
    except NoCredentialsError as error:
        advice = "Run `aws configure` or `aws sso login`, or set AWS_PROFILE."
        raise Unavailable(f"No AWS credentials were found. {advice}") from error
    except NoRegionError as error:
        raise Unavailable("No AWS region is set. Set AWS_DEFAULT_REGION.") from error
    except (BotoCoreError, ClientError) as error:
        raise Unavailable(f"AWS: {error}") from error


class Deployed(Aws):
    def __init__(self, stage: str, scratch: Path) -> None:
        self.outputs = outputs = _outputs(stage)
        settings = Settings(
            home=scratch,
            bucket=outputs["Bucket"],
            table=outputs["Table"],
            ask_machine_arn=outputs["AskMachine"],
            llm=outputs["Llm"],
        )
        super().__init__(Deps(settings), StageSettings(event_bus=outputs["EventBus"]))

    def choose(self, shop: str | None) -> str:
        """The named shop, or else the only one."""
        names = self.deps.shops.names() if shop is None else [shop]
        if len(names) > 1:
            raise InvalidInput(f"This stage has {len(names)} shops. Choose one with --shop.")
        if not names or not self.deps.shops.exists(names[0]):
            which = f"no shop {shop!r}" if shop else "no shops"
            raise NotFound(f"This stage has {which}. `insight cloud add-shop` makes one.")
        return names[0]

    def add_shop(self, shop: str, **settings: Any) -> None:
        """A second seller must never be given the first one's shop by a slip."""
        if self.deps.shops.exists(shop):
            raise Conflict(f"This stage has a shop {shop!r} already.")
        # A shop that deleted its data keeps its users, whose tokens would open the new one.
        if users := self._users(shop):
            raise Conflict(
                f"{some(users)} can still sign in to a shop named {shop!r}. "
                "Choose another name, or remove them first."
            )
        self.deps.shops.configure(shop, **settings)

    def _users(self, shop: str) -> list[str]:
        """Cognito cannot search by a custom attribute."""
        pages = self.client("cognito-idp").get_paginator("list_users")
        found = pages.paginate(UserPoolId=self.outputs["UserPool"]).search("Users[].Attributes")
        users = ({field["Name"]: field["Value"] for field in fields} for fields in found)
        return [user["email"] for user in users if user.get(SHOP_CLAIM) == shop]

    def add_user(self, email: str, shop: str, password: str | None = None) -> None:
        """Cognito mails an invitation, unless the password is given."""
        cognito = self.client("cognito-idp")
        user = {"UserPoolId": self.outputs["UserPool"], "Username": email}
        attributes = {"email": email, "email_verified": "true", SHOP_CLAIM: shop}
        # Giving it here has a weak password refused before there is a user.
        silently = {"MessageAction": "SUPPRESS", "TemporaryPassword": password}
        try:
            cognito.admin_create_user(
                **user,
                UserAttributes=[{"Name": k, "Value": v} for k, v in attributes.items()],
                **(silently if password else {"DesiredDeliveryMediums": ["EMAIL"]}),
            )
        except cognito.exceptions.UsernameExistsException as error:
            raise Conflict(f"{email} has an account. To change its shop, remove it.") from error
        if password:
            cognito.admin_set_user_password(**user, Password=password, Permanent=True)

    def remove_user(self, email: str) -> None:
        cognito = self.client("cognito-idp")
        try:
            cognito.admin_delete_user(UserPoolId=self.outputs["UserPool"], Username=email)
        except cognito.exceptions.UserNotFoundException as error:
            raise NotFound(f"{email} has no account.") from error

    def token(self, email: str, password: str) -> str:
        """An ID token for the HTTP API, good for an hour."""
        reply = self.client("cognito-idp").initiate_auth(
            AuthFlow="USER_PASSWORD_AUTH",
            ClientId=self.outputs["ClientId"],
            AuthParameters={"USERNAME": email, "PASSWORD": password},
        )
        if "ChallengeName" in reply:
            raise Conflict(f"{email} must first finish signing in at {self.outputs['Url']}")
        return str(reply["AuthenticationResult"]["IdToken"])


def _outputs(stage: str) -> dict[str, str]:
    client = boto3.client("cloudformation")
    try:
        (stack,) = client.describe_stacks(StackName=f"insight-{stage}")["Stacks"]
    except ClientError as error:
        if error.response["Error"]["Code"] != "ValidationError":
            raise
        raise NotFound(
            f"The stage {stage} is not deployed in {client.meta.region_name}. "
            f"Check the region, or run `cdk deploy -c stage={stage}`."
        ) from error
    if not stack.get("Outputs"):
        raise Unavailable(f"The stage {stage} is not ready: it is in {stack['StackStatus']}.")
    return {output["OutputKey"]: output["OutputValue"] for output in stack["Outputs"]}
