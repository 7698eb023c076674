from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

from kombu import Connection


def test_each_message_arrives_whole_and_once_while_others_are_written(tmp_path):
    def queue():
        options = {"folder": tmp_path, "polling_interval": 0.001}
        return Connection(transport="headwater.transport:Transport", transport_options=options).SimpleQueue(
            "q"
        )

    def send(outbox):
        for number in range(200):
            outbox.put({"number": number, "padding": "x" * 50_000})

    def receive(inbox):
        numbers = []
        while not sending.done() or any(tmp_path.iterdir()):
            with suppress(inbox.Empty):
                numbers.append(inbox.get_nowait().payload["number"])
        return numbers

    outbox, *inboxes = queue(), queue(), queue()
    with ThreadPoolExecutor() as pool:
        sending = pool.submit(send, outbox)
        first, second = pool.map(receive, inboxes)
    assert sorted(first + second) == list(range(200))
