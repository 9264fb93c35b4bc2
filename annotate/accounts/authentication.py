from django.db.models import QuerySet
from rest_framework import authentication
from rest_framework.exceptions import AuthenticationFailed

from annotate import prepared
from annotate.accounts.models import Token, User
from annotate.accounts.tokens import digest


@prepared.select
def _tokens(hashed: str) -> QuerySet[Token]:
    return Token.objects.select_related("user").filter(digest=hashed, user__is_active=True)


class TokenAuthentication(authentication.TokenAuthentication):
    def authenticate_credentials(self, key: str) -> tuple[User, Token]:
        for token in _tokens(digest(key)):
            return token.user, token
        raise AuthenticationFailed("This token is unknown or was revoked.")
