"""The Tracer port: a private folder with a plan, and the logs that probes write beside it.

The variable `UPHELD_TRACE` names the folder. Its `plan.json` has the SHA-256 of each watched file,
by path. Each process appends lines of JSON to a `*.log` of its own:

    {"runtime": NAME}                   this runtime is watching
    {"file": PATH, "ran": [[LINE, ORDER], ...], "test": [FILE, NAME] or null}
                                        with nothing in "ran", it was loaded or opened
    {"file": PATH, "other_copy": true}  a module of its name was loaded, with other content
    {"file": PATH, "unwatched": true}   it may have run without probes
"""
