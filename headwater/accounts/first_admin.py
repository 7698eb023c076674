from itertools import chain, count

from headwater.accounts.models import Role, User
from headwater.audit.log import record
from headwater.audit.models import Deed


def nobody_can_administer() -> bool:
    return not any(admin.has_usable_password() or admin.is_external for admin in User.objects.admins())


def first_admin() -> User:
    """The user `admin`, made if needed. If that name is taken by a non-admin, `admin2` and so on."""
    names = chain(["admin"], (f"admin{number}" for number in count(2)))
    users = (
        User.objects.named(name).get_or_create(defaults={"username": name, "role": Role.ADMIN})
        for name in names
    )
    admin, added = next(
        it for it in users if it[0].is_active and it[0].role == Role.ADMIN and not it[0].identity
    )
    if added:
        record(Deed.USER, None, admin, "Added as the first admin.")
    return admin
