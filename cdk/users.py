from aws_cdk import Aws, Duration
from aws_cdk import aws_cognito as cognito
from constructs import Construct

from cdk.common import removal, waive
from cdk.stages import Stage


class Users(Construct):
    """Sign-in. An operator creates each user with a shop, which nobody can change afterwards."""

    def __init__(self, scope: Construct, construct_id: str, *, stage: Stage, page: str) -> None:
        super().__init__(scope, construct_id)
        self.pool = cognito.UserPool(
            self,
            "Pool",
            user_pool_name=stage.name(),
            self_sign_up_enabled=False,
            sign_in_aliases=cognito.SignInAliases(email=True),
            sign_in_case_sensitive=False,
            keep_original=cognito.KeepOriginalAttrs(email=True),
            account_recovery=cognito.AccountRecovery.EMAIL_ONLY,
            custom_attributes={"shop": cognito.StringAttribute(mutable=False)},
            password_policy=cognito.PasswordPolicy(
                min_length=12,
                require_lowercase=True,
                require_uppercase=True,
                require_digits=True,
                require_symbols=True,
            ),
            mfa=cognito.Mfa.OPTIONAL,
            mfa_second_factor=cognito.MfaSecondFactor(otp=True, sms=False),
            user_invitation=cognito.UserInvitationConfig(
                email_subject="Your Insight Agents account",
                email_body=f"Sign in at {page} as {{username}} with the password {{####}}",
            ),
            deletion_protection=stage.keep_data,
            removal_policy=removal(stage),
        )
        waive(self.pool, "COG2", "An authenticator app is offered; requiring one is up to you.")
        waive(self.pool, "COG8", "The Plus plan has no free tier, and idle must cost nothing.")
        self.client = self.pool.add_client(
            "Page",
            # With no secret, the page's code flow is protected by PKCE. Scripts use a password.
            auth_flows=cognito.AuthFlow(user_srp=True, user_password=True),
            o_auth=cognito.OAuthSettings(
                flows=cognito.OAuthFlows(authorization_code_grant=True),
                scopes=[cognito.OAuthScope.OPENID],
                callback_urls=[page],
                logout_urls=[page],
            ),
            read_attributes=cognito.ClientAttributes()
            .with_standard_attributes(email=True, email_verified=True)
            .with_custom_attributes("shop"),
            # Left unset, this would let a user who has no shop yet give themselves one.
            write_attributes=cognito.ClientAttributes().with_standard_attributes(email=True),
            prevent_user_existence_errors=True,
            id_token_validity=Duration.hours(1),
        )
        prefix = stage.name(Aws.ACCOUNT_ID)  # unique among all accounts in the region
        domain = cognito.CognitoDomainOptions(domain_prefix=prefix)
        self.domain = self.pool.add_domain("Domain", cognito_domain=domain).base_url()
