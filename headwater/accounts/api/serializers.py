from typing import Any

from rest_framework import serializers as s

from headwater.accounts.models import MOST_TOKEN_DAYS, TOKEN_DAYS, Role, Token, User

Shape = s.Serializer[Any]


class UserSerializer(s.ModelSerializer[User]):
    active = s.BooleanField(source="is_active")
    has_password = s.BooleanField(source="has_usable_password", read_only=True)
    external = s.BooleanField(source="is_external", read_only=True, help_text="The provider signs them in.")

    class Meta:
        model = User
        fields = [
            "id",
            "username",
            "name",
            "email",
            "role",
            "active",
            "has_password",
            "external",
            "last_login",
        ]
        read_only_fields = ["id", "username", "name", "email", "role", "last_login"]


class NewUserSerializer(s.ModelSerializer[User]):
    class Meta:
        model = User
        fields = ["username", "name", "email", "role"]

    def validate_username(self, username: str) -> str:
        if User.objects.named(username).exists():
            raise s.ValidationError("This username is taken.")
        return User.normalize_username(username)


class UserChangeSerializer(s.ModelSerializer[User]):
    active = s.BooleanField(source="is_active")

    class Meta:
        model = User
        fields = ["name", "email", "role", "active"]

    def update(self, instance: User, validated_data: dict[str, Any]) -> User:
        if instance.is_external and validated_data.get("role", instance.role) != instance.role:
            raise s.ValidationError({"detail": "This user's role follows their groups at the provider."})
        # Locked, or two admins could demote each other at once.
        admins = list(User.objects.admins().select_for_update().order_by("pk"))
        for field, value in validated_data.items():
            setattr(instance, field, value)
        if admins == [instance] and not (instance.is_active and instance.role == Role.ADMIN):
            raise s.ValidationError({"detail": "This is the last admin. Make someone else an admin first."})
        instance.save(update_fields=validated_data)
        return instance


class SessionSerializer(Shape):
    user = UserSerializer(allow_null=True)
    provider = s.CharField(required=False, help_text="The name of the OpenID Connect provider, if any.")


class SignInSerializer(Shape):
    username = s.CharField(max_length=150)
    password = s.CharField(trim_whitespace=False)


class LinkTokenSerializer(Shape):
    token = s.CharField()


class PasswordSerializer(Shape):
    current = s.CharField(trim_whitespace=False, required=False, allow_blank=True)
    password = s.CharField(trim_whitespace=False, max_length=1000)


class TokenSerializer(s.ModelSerializer[Token]):
    username = s.CharField(source="user.username")
    expired = s.BooleanField(source="is_expired")

    class Meta:
        model = Token
        fields = ["id", "name", "username", "role", "created", "expires", "expired", "last_used"]
        read_only_fields = ["name", "last_used"]


class NewTokenSerializer(Shape):
    name = s.CharField(max_length=100)
    role = s.ChoiceField(Role.choices)
    days = s.IntegerField(min_value=1, max_value=MOST_TOKEN_DAYS, default=TOKEN_DAYS)
    username = s.CharField(max_length=150, required=False, allow_blank=True, help_text="For admins: whose.")


class IssuedTokenSerializer(Shape):
    secret = s.CharField()


class LinkSerializer(Shape):
    url = s.CharField()
    expires = s.DateTimeField()
