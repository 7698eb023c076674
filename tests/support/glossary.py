"""Edits the glossary through the API, as the forms do."""

from rest_framework.test import APIClient

from headwater.accounts.models import User


class Person:
    def __init__(self, username, role="steward"):
        self.client = APIClient()
        self.client.force_login(User.objects.create(username=username, role=role))

    def get(self, path, **query):
        reply = self.client.get(f"/api/v1/{path}", query)
        assert reply.status_code == 200, reply.content
        return reply.json()

    def post(self, path, status=200, **body):
        reply = self.client.post(f"/api/v1/{path}", body)
        assert reply.status_code == status, reply.content
        return reply.json() if reply.content else None

    def set(self, subject, field, after, before=None, **options):
        """`before` is what the field holds now, unless it is given."""
        if before is None:
            before = self.values(subject).get(field, []) if subject > 0 else []
        change = {"subject": subject, "field": field, "before": listed(before), "after": listed(after)}
        return self.post("edits/", changes=[change], **options)

    def make(self, type, name, status=200, publish=False, **fields):
        """Returns the new concept's id, or the refusal."""
        changes = [
            {"subject": -1, "field": field, "after": listed(it)}
            for field, it in {"name": name, **fields}.items()
        ]
        reply = self.post("edits/", status, new=[{"id": -1, "type": type}], changes=changes, publish=publish)
        return reply["ids"]["-1"] if status == 200 else reply["detail"]

    def values(self, subject, **query):
        values = self.get(f"assets/{subject}/notes/", **query)["values"]
        return {
            field: [it["asset"]["id"] if it["asset"] else it["text"] for it in its]
            for field, its in values.items()
        }


def listed(value):
    return value if isinstance(value, list) else [value]
