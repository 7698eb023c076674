from django.apps import AppConfig


class AuditConfig(AppConfig):
    name = "headwater.audit"

    def ready(self) -> None:
        from headwater.audit import recording

        recording.listen()
