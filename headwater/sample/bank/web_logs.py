"""Two Flume agents, which carry the website's logs into the folder of a Hive table."""

from pathlib import Path

_FILES = {
    "web_server.conf": """\
# Runs on each web server.
web.sources = access_log
web.channels = spool
web.sinks = to_collector

web.sources.access_log.type = TAILDIR
web.sources.access_log.filegroups = views
web.sources.access_log.filegroups.views = /var/log/website/page_views.log
web.sources.access_log.channels = spool

web.channels.spool.type = file

web.sinks.to_collector.type = avro
web.sinks.to_collector.hostname = collector01
web.sinks.to_collector.port = 4141
web.sinks.to_collector.channel = spool
""",
    "collector.conf": """\
collector.sources = from_web
collector.channels = buffer
collector.sinks = lake1 lake2

collector.sources.from_web.type = avro
collector.sources.from_web.bind = collector01
collector.sources.from_web.port = 4141
collector.sources.from_web.channels = buffer

collector.channels.buffer.type = file

# Two sinks share the load.
collector.sinkgroups = writers
collector.sinkgroups.writers.sinks = lake1 lake2
collector.sinkgroups.writers.processor.type = load_balance
"""
    + "".join(
        f"""
collector.sinks.{sink}.type = hdfs
collector.sinks.{sink}.hdfs.path = hdfs://lake:8020/data/web/page_views/day=%Y-%m-%d
collector.sinks.{sink}.hdfs.filePrefix = {sink}
collector.sinks.{sink}.channel = buffer
"""
        for sink in ("lake1", "lake2")
    ),
}


def write(folder: Path) -> list[Path]:
    (folder := folder / "flume").mkdir(parents=True, exist_ok=True)
    for name, text in _FILES.items():
        (folder / name).write_bytes(text.encode())
    return [folder / name for name in _FILES]
