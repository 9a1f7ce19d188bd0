"""The knowledge base: raw mail, records, threads and Q&A entries, on SQLite or PostgreSQL.

Open a `store.Store` and hand it to the functions of these modules. Each call is one transaction unless it says
otherwise, and raises TemporaryError if the database is locked, full or unreachable.

    intake       store raw mail durably; remember watched files
    backlog      claim waiting mail under a lease; what was set aside
    analysis     turn claimed mail into records, threads, entries and index rows
    bulk         the same for an archive, and `reprocess`, on several cores
    changes      messages, entries and chunks since a cursor; named cursors
    reads        a message, a thread, entries, doubts: what a page shows
    overview     counts for status, metrics and the overview page
    review       a person's corrections
    settings     the URL template and the outbox folders
    forget, copying, consistency, vacuum

`threads`, `quotes`, `posts`, `dialogue`, `entries`, `chunks` and `masking` are pure and need no database.
"""
