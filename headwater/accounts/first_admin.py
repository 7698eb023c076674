from itertools import chain, count

from headwater.accounts.models import Role, User


def nobody_can_administer() -> bool:
    return not any(admin.has_usable_password() for admin in User.objects.admins())


def first_admin() -> User:
    """The user `admin`, made if needed. If that name is taken by a non-admin, `admin2` and so on."""
    names = chain(["admin"], (f"admin{number}" for number in count(2)))
    users = (
        User.objects.named(name).get_or_create(defaults={"username": name, "role": Role.ADMIN})[0]
        for name in names
    )
    return next(user for user in users if user.is_active and user.role == Role.ADMIN)
