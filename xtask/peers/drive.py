"""Drives a phone on the rig with another project's client: drive.py CLIENT SERIAL API."""

import os
import sys
from pathlib import Path

import adbutils  # type: ignore[import-untyped]
import uiautomator2  # type: ignore[import-untyped]

LAB = "org.example.lab"


def same(found: object, expected: object) -> None:
    if found != expected:
        raise SystemExit(f"expected {expected!r}, found {found!r}")


def drive_with_adbutils(phone: adbutils.AdbDevice, api: int) -> None:
    same(phone.getprop("ro.build.version.sdk"), str(api))
    same(tuple(phone.window_size()), (1080, 2400))
    answer = phone.shell2("echo hello; exit 3", v2=True)
    same((answer.output, answer.returncode), ("hello\n", 3))

    content = bytes(range(256)) * 1000
    phone.sync.push(content, "/sdcard/sample")
    phone.sync.pull("/sdcard/sample", Path("sample"))
    same(Path("sample").read_bytes() == content, True)

    phone.app_start(LAB)
    same(phone.app_current().package, LAB)
    phone.click(540, 320)
    same("Count 0" in phone.dump_hierarchy(), True)
    phone.click(540, 450)
    same(phone.screenshot(error_ok=False).size, (540, 1200))
    phone.keyevent("HOME")


def drive_with_uiautomator2(attached: adbutils.AdbDevice, api: int) -> None:
    phone = uiautomator2.connect(attached)
    same(phone.info["sdkInt"], api)
    phone(text="Lab").click()
    same(phone.app_current()["package"], LAB)
    phone.xpath('//*[@text="Keyboard"]').click()

    field = phone(resourceId=f"{LAB}:id/message")
    field.set_text("Grüße, 世界")
    same(field.get_text(), "Grüße, 世界")
    phone.press("back")
    phone(text="Send").click()
    same("Submitted" in phone.dump_hierarchy(), True)


def main() -> None:
    client, serial, api = sys.argv[1:]
    # With no default for the port, this can reach only the rig's own server.
    port = int(os.environ["ANDROID_ADB_SERVER_PORT"])
    phone = adbutils.AdbClient(host="127.0.0.1", port=port).device(serial)
    drive = {"adbutils": drive_with_adbutils, "uiautomator2": drive_with_uiautomator2}
    drive[client](phone, int(api))


if __name__ == "__main__":
    main()
