"""Starts a hand-written job with Temporal's client, approves it, and prints its result."""

import asyncio
import json
import os
import sys
from pathlib import Path

from temporalio.client import Client
from temporalio.common import WorkflowIDReusePolicy


async def main(workflow: str, skill: str, payee: str) -> None:
    client = await Client.connect(os.environ["TEMPORAL_ADDRESS"])
    job = {
        "workflow": json.loads(Path(workflow).read_text(encoding="utf-8")),
        "skills": [Path(skill).read_text(encoding="utf-8")],
        "parameters": {"payee": payee},
    }
    handle = await client.start_workflow(
        "job",
        job,
        id="from-python",
        task_queue="jobs",
        id_reuse_policy=WorkflowIDReusePolicy.REJECT_DUPLICATE,
    )

    question = None
    while question is None:
        await asyncio.sleep(0.2)
        described = await handle.describe()
        if described.close_time:
            sys.exit(f"it never asked: {await handle.result()}")
        question = (await described.memo_value("tapline", {})).get("waiting")

    # None of these may count, or harm the job.
    await handle.signal("decide")
    await handle.signal("decide", "yes")
    await handle.signal("decide", {"question": 999, "decision": "deny"})
    answer = {"question": question["number"], "decision": "approve", "by": "python"}
    await handle.signal("decide", answer)
    print(json.dumps(await handle.result()))


if __name__ == "__main__":
    asyncio.run(asyncio.wait_for(main(*sys.argv[1:]), timeout=240))
