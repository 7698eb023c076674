from django.apps import AppConfig


class WatchingConfig(AppConfig):
    name = "headwater.watching"

    def ready(self) -> None:
        import headwater.watching.signals  # noqa: F401
