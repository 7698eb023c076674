import datetime

import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("catalog", "0001_initial"),
    ]

    operations = [
        migrations.CreateModel(
            name="ManualLink",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("valid_from", models.DateTimeField()),
                (
                    "valid_to",
                    models.DateTimeField(default=datetime.datetime(9999, 1, 1, 0, 0, tzinfo=datetime.UTC)),
                ),
                ("origins", models.JSONField(null=True)),
                ("source", models.BigIntegerField()),
                ("target", models.BigIntegerField()),
                ("kind", models.SmallIntegerField()),
                ("via", models.BigIntegerField(null=True)),
                ("author", models.TextField()),
                ("reason", models.TextField()),
                (
                    "edit",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT, related_name="+", to="catalog.edit"
                    ),
                ),
                (
                    "ended_by",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="catalog.edit",
                    ),
                ),
                (
                    "first_edit",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="catalog.edit",
                    ),
                ),
            ],
            options={
                "indexes": [
                    models.Index(fields=["source"], name="link_source"),
                    models.Index(fields=["target"], name="link_target"),
                    models.Index(fields=["via"], name="link_via"),
                ],
            },
        ),
        migrations.CreateModel(
            name="Edge",
            fields=[
                ("id", models.BigAutoField(primary_key=True, serialize=False)),
                ("added", models.IntegerField()),
                ("removed", models.IntegerField(db_default=2147483647)),
                ("levels", models.SmallIntegerField()),
                ("kind", models.SmallIntegerField()),
                ("certainty", models.SmallIntegerField()),
                ("instance", models.TextField()),
                ("basis", models.SmallIntegerField()),
                ("all_columns", models.BooleanField()),
                ("role", models.TextField()),
                ("expression", models.TextField()),
                ("workings", models.TextField()),
                ("line", models.IntegerField()),
                (
                    "document",
                    models.ForeignKey(
                        db_constraint=False,
                        on_delete=django.db.models.deletion.DO_NOTHING,
                        related_name="+",
                        to="catalog.document",
                    ),
                ),
                (
                    "source",
                    models.ForeignKey(
                        db_constraint=False,
                        db_index=False,
                        on_delete=django.db.models.deletion.DO_NOTHING,
                        related_name="+",
                        to="catalog.asset",
                    ),
                ),
                (
                    "step",
                    models.ForeignKey(
                        db_constraint=False,
                        db_index=False,
                        null=True,
                        on_delete=django.db.models.deletion.DO_NOTHING,
                        related_name="+",
                        to="catalog.asset",
                    ),
                ),
                (
                    "target",
                    models.ForeignKey(
                        db_constraint=False,
                        on_delete=django.db.models.deletion.DO_NOTHING,
                        related_name="+",
                        to="catalog.asset",
                    ),
                ),
                (
                    "via",
                    models.ForeignKey(
                        db_constraint=False,
                        db_index=False,
                        on_delete=django.db.models.deletion.DO_NOTHING,
                        related_name="+",
                        to="catalog.asset",
                    ),
                ),
            ],
            options={
                "abstract": False,
                "indexes": [
                    models.Index(condition=models.Q(("added__gt", 1)), fields=["added"], name="edge_added"),
                    models.Index(
                        condition=models.Q(("removed__lt", 2147483647)),
                        fields=["removed"],
                        name="edge_removed",
                    ),
                ],
            },
        ),
        migrations.CreateModel(
            name="Gap",
            fields=[
                ("id", models.BigAutoField(primary_key=True, serialize=False)),
                ("added", models.IntegerField()),
                ("removed", models.IntegerField(db_default=2147483647)),
                ("number", models.IntegerField()),
                ("cause", models.TextField()),
                ("subject", models.TextField()),
                ("message", models.TextField()),
                ("fix", models.TextField()),
                ("blocks", models.IntegerField()),
                ("line", models.IntegerField()),
                (
                    "document",
                    models.ForeignKey(
                        db_constraint=False,
                        on_delete=django.db.models.deletion.DO_NOTHING,
                        related_name="+",
                        to="catalog.document",
                    ),
                ),
                (
                    "step",
                    models.ForeignKey(
                        db_constraint=False,
                        db_index=False,
                        null=True,
                        on_delete=django.db.models.deletion.DO_NOTHING,
                        related_name="+",
                        to="catalog.asset",
                    ),
                ),
                (
                    "via",
                    models.ForeignKey(
                        db_constraint=False,
                        db_index=False,
                        on_delete=django.db.models.deletion.DO_NOTHING,
                        related_name="+",
                        to="catalog.asset",
                    ),
                ),
            ],
            options={
                "abstract": False,
                "indexes": [
                    models.Index(condition=models.Q(("added__gt", 1)), fields=["added"], name="gap_added"),
                    models.Index(
                        condition=models.Q(("removed__lt", 2147483647)),
                        fields=["removed"],
                        name="gap_removed",
                    ),
                ],
            },
        ),
        migrations.CreateModel(
            name="GapMark",
            fields=[
                ("id", models.BigAutoField(primary_key=True, serialize=False)),
                ("added", models.IntegerField()),
                ("removed", models.IntegerField(db_default=2147483647)),
                ("number", models.IntegerField()),
                ("direction", models.TextField()),
                ("indirect", models.BooleanField()),
                (
                    "asset",
                    models.ForeignKey(
                        db_constraint=False,
                        on_delete=django.db.models.deletion.DO_NOTHING,
                        related_name="+",
                        to="catalog.asset",
                    ),
                ),
                (
                    "document",
                    models.ForeignKey(
                        db_constraint=False,
                        on_delete=django.db.models.deletion.DO_NOTHING,
                        related_name="+",
                        to="catalog.document",
                    ),
                ),
            ],
            options={
                "abstract": False,
                "indexes": [
                    models.Index(
                        condition=models.Q(("added__gt", 1)), fields=["added"], name="gapmark_added"
                    ),
                    models.Index(
                        condition=models.Q(("removed__lt", 2147483647)),
                        fields=["removed"],
                        name="gapmark_removed",
                    ),
                ],
            },
        ),
        migrations.AddIndex(
            model_name="edge",
            index=models.Index(
                fields=["source", "kind", "target", "levels", "basis", "added", "removed", "id"],
                name="edge_onward",
            ),
        ),
    ]
