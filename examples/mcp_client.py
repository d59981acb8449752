"""Play a task through `envsched mcp` with the official client. The task's own solution stands in for an agent."""

import asyncio
import sys

from mcp import Client, StdioServerParameters

import envsched_gym as eg


async def play(task: eg.Task) -> None:
    server = StdioServerParameters(command=sys.executable, args=["-m", "envsched_gym", "mcp", task.id])
    async with Client(server) as client:
        print((await client.call_tool("get_task", {})).structured_content["request"])
        for call in task.solution:
            result = await client.call_tool(call["name"], call["arguments"])
            print(f"{call['name']}: {result.content[0].text}")
        print((await client.call_tool("submit_reply", {"reply": task.answer})).structured_content)


if __name__ == "__main__":
    asyncio.run(play(eg.Registry.load("library").tasks[0]))
