"""Follows an asset that a mapping merged into another, so that old addresses keep working."""

from catalog.models import Asset, Entry, Redirect


def successor(asset_id: int, revision: int) -> int | None:
    asset = Asset.objects.filter(id=asset_id).select_related("parent").first()
    if asset is None:
        return None
    redirects = Redirect.objects.at(revision).order_by("asset_id").values_list("asset_id", flat=True)
    if moved := redirects.filter(old_key=asset.key).first():
        return moved
    # A column goes where its table went.
    holder = redirects.filter(old_key=asset.parent.key).first() if asset.parent else None
    last = Entry.objects.filter(asset_id=asset_id).order_by("added").last()
    if holder is None or last is None:
        return None
    alike = Entry.objects.at(revision).filter(holder_id=holder, search_name=last.search_name)
    return next((entry.asset_id for entry in alike if entry.name.casefold() == last.name.casefold()), None)
