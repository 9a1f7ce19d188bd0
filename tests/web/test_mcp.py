import asyncio
import json
import sys

from mcp import Client, StdioServerParameters

from danraku.knowledge import reads
from tests.web.serving import entry_about


def test_the_sdk_client_searches_and_fetches(store):
    expected = entry_about(store, "ZIP でダウンロード")

    async def session():
        arguments = ["-m", "danraku", "mcp", "--db", str(store.path)]
        async with Client(StdioServerParameters(command=sys.executable, args=arguments)) as client:

            async def call(name, **arguments):
                result = await client.call_tool(name, arguments)
                return result.content[0].text if result.is_error else result.structured_content

            tools = (await client.list_tools()).tools
            assert {tool.name: tool.annotations.read_only_hint for tool in tools} == dict.fromkeys(
                ("search", "fetch_entry", "fetch_thread"), True
            )
            hits = (await call("search", query="ZIP の文字化け", status="solved", limit=1))["hits"]
            assert [(hit["id"], "zip_encoding" in hit["answer"]) for hit in hits] == [(expected["id"], True)]
            assert await call("search", query="南極のペンギン") == {"hits": []}
            assert await call("fetch_entry", id=f"<{expected['message_id']}>") == expected

            first = await call("fetch_thread", id=expected["best_answer_id"], limit=3)
            rest = await call("fetch_thread", id=expected["id"], offset=3)
            messages = first["messages"] + rest["messages"]
            assert [each["id"] for each in messages] == [each["id"] for each in reads.thread(store, expected["id"])]
            assert (first["more"], rest["more"], messages[0]["author"]) == (True, False, "佐伯 直子")
            shown = json.dumps(messages, ensure_ascii=False)
            assert [text in shown for text in ("文字化け", "saeki@", "03-5550")] == [True, False, False]

            assert "use fetch_thread" in await call("fetch_entry", id=expected["best_answer_id"])
            assert "no message has the id nothing" in await call("fetch_thread", id="nothing")
            assert "limit" in await call("search", query="a", limit=0)

    asyncio.run(session())
