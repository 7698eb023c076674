"""Limits password guesses."""

from datetime import timedelta

from django.utils import timezone
from django.utils.crypto import salted_hmac
from rest_framework.exceptions import Throttled
from rest_framework.request import Request
from rest_framework.throttling import BaseThrottle

from catalog.limits import GUESS_MINUTES, GUESSES_FOR_A_USERNAME, GUESSES_FROM_AN_ADDRESS
from headwater.accounts.models import Attempt, User, digest

WINDOW = timedelta(minutes=GUESS_MINUTES)
LIMITS = {"username": GUESSES_FOR_A_USERNAME, "address": GUESSES_FROM_AN_ADDRESS}


def count_guess(request: Request, username: str) -> None:
    """Call before checking a password: guesses made at the same moment then count against each other."""
    Attempt.objects.filter(time__lt=timezone.now() - WINDOW).delete()
    address = digest(BaseThrottle().get_ident(request) or "")
    attempt = Attempt.objects.create(username=_key(username), address=address)
    for field, limit in LIMITS.items():
        alike = Attempt.objects.filter(**{field: getattr(attempt, field)})
        if alike.count() > limit:
            wait = alike.earliest("time").time + WINDOW - attempt.time
            attempt.delete()
            raise Throttled(wait.total_seconds(), "Too many wrong passwords.")


def forget_guesses(username: str) -> None:
    Attempt.objects.filter(username=_key(username)).delete()


def _key(username: str) -> str:
    return salted_hmac("attempt", User.normalize_username(username).upper(), algorithm="sha256").hexdigest()
