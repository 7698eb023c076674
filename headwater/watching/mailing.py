"""Sends notices by e-mail. One that cannot be sent is tried again, and stays in the UI either way."""

import logging
from datetime import timedelta
from smtplib import SMTPDataError, SMTPRecipientsRefused

from django.conf import settings
from django.core.mail import EmailMessage
from django.utils import timezone

from catalog.commands import printable
from headwater.address import last_origin
from headwater.watching.models import Notice

log = logging.getLogger(__name__)
RETRY_AFTER = timedelta(minutes=5)
GIVE_UP_AFTER = timedelta(days=3)
LONGEST_SUBJECT = 200


def send_mail() -> None:
    if not settings.EMAIL_HOST:
        return
    due = Notice.objects.filter(mail_due__lte=timezone.now())
    for notice in due.select_related("user", "publication").order_by("mail_due"):
        # Put off first: another worker then leaves it, and it is tried again if this one dies.
        if not due.filter(id=notice.id).update(mail_due=timezone.now() + RETRY_AFTER):
            continue
        try:
            if notice.user.is_active and notice.user.email:
                _message(notice).send()
        except (OSError, ValueError) as error:
            log.warning("Could not mail a notice to %s: %s", notice.user, error)
            if timezone.now() - notice.publication.time < GIVE_UP_AFTER:
                if isinstance(error, SMTPRecipientsRefused | SMTPDataError | ValueError):
                    continue
                return  # The server itself is at fault.
        Notice.objects.filter(id=notice.id).update(mail_due=None)


def _message(notice: Notice) -> EmailMessage:
    origin = last_origin()
    lines = [
        f"{_one_line(notice.title)}.",
        "",
        *(f"- {_one_line(it)}" for it in notice.changes),
        "",
        f"See the change: {origin}{notice.link}",
        f"Choose what you watch: {origin}/notices",
    ]
    # Mail programs would decode a name that looks like an encoded word.
    subject = _one_line(notice.title).replace("=?", "= ?")[:LONGEST_SUBJECT]
    # The same at each try, so that a mailbox can drop a second copy.
    id = f"<notice.{notice.id}.{notice.publication.time:%Y%m%d%H%M%S%f}@headwater>"
    headers = {"Message-ID": id, "Auto-Submitted": "auto-generated"}
    return EmailMessage(f"[Headwater] {subject}", "\n".join(lines), to=[notice.user.email], headers=headers)


def _one_line(text: str) -> str:
    return printable(" ".join(text.split()))
