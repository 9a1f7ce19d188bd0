"""A message before and after: a stored one, or one that is pasted."""

from fastapi import APIRouter, Request, Response
from starlette.concurrency import run_in_threadpool
from starlette.datastructures import UploadFile

from danraku.errors import DataError, LimitError
from danraku.knowledge import reads, review
from danraku.mail import limits
from danraku.web.comparison import compare, first_page
from danraku.web.rendering import render
from danraku.web.site import Here, PageNumber, required
from danraku.web.uploads import limited

router = APIRouter()


@router.get("/message/{id}")
def message(request: Request, site: Here, id: str, page: PageNumber = 1) -> Response:
    record = required(reads.message(site.store, id), "message", id)
    comparison = compare(record, review.decisions(site.store, id).lines, page)
    return render(request, "message", record=record, comparison=comparison, page=page)


@router.get("/paste")
def paste_form(request: Request) -> Response:
    return render(request, "paste", problem=None)


@router.post("/paste")
async def paste(request: Request, site: Here) -> Response:
    with site.pasting.place():
        upload = limited(request, limits.MESSAGE_SIZE)
        async with upload.form(max_files=1, max_fields=2, max_part_size=limits.MAX_MESSAGE_BYTES) as form:
            file, text = form.get("file"), form.get("text")
            data = await file.read() if isinstance(file, UploadFile) else b""
        if not data and isinstance(text, str):
            data = text.encode(errors="replace")
        try:
            head, comparison = await site.pasting.analyse(data, first_page)
        except DataError as error:
            status = 413 if isinstance(error, LimitError) else 400
            return render(request, "paste", status, problem=str(error))
    return await run_in_threadpool(render, request, "pasted", record=head, comparison=comparison)
