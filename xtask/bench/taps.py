"""The baseline for checked taps, with uiautomator2: taps.py SERIAL TAPS.

It waits and checks as Tapline does. A screen counts once two dumps in a row agree, and the screen
that confirms one tap is the one on which the next target is found.
"""

import os
import re
import sys
import time
from xml.etree import ElementTree

import adbutils  # type: ignore[import-untyped]
import uiautomator2  # type: ignore[import-untyped]

TIMEOUT_SECONDS = 5


def wait_for(phone: uiautomator2.Device, *texts: str) -> dict[str, str]:
    """Returns the bounds of each label, once the screen is at rest and shows all of `texts`."""
    deadline = time.monotonic() + TIMEOUT_SECONDS
    earlier = None
    while time.monotonic() < deadline:
        nodes = ElementTree.fromstring(phone.dump_hierarchy()).iter("node")
        labels = {node.attrib["text"]: node.attrib["bounds"] for node in nodes}
        if labels == earlier and all(text in labels for text in texts):
            return labels
        earlier = labels
    raise SystemExit(f"the screen never showed {texts}")


def tap(phone: uiautomator2.Device, bounds: str) -> None:
    left, top, right, bottom = map(int, re.findall(r"\d+", bounds))
    # `phone.click` would hold for 100 ms, and Tapline's tap does not.
    phone.jsonrpc.click((left + right) // 2, (top + bottom) // 2, 0)


def main() -> None:
    serial, taps = sys.argv[1:]
    # With no default for the port, this can reach only the rig's own server.
    port = int(os.environ["ANDROID_ADB_SERVER_PORT"])
    phone = uiautomator2.connect(adbutils.AdbClient(host="127.0.0.1", port=port).device(serial))
    for page in ["Lab", "Counter"]:
        tap(phone, wait_for(phone, page)[page])
    screen = wait_for(phone, "Add one")
    for count in range(1, int(taps) + 1):
        tap(phone, screen["Add one"])
        screen = wait_for(phone, "Add one", f"Count {count}")


if __name__ == "__main__":
    main()
