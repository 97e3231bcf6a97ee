#!/usr/bin/env bats
# Other tools' files as they really come. The cases are in Python, which plants them.

load ../helpers

@test "broken and merged JSON gives the events that it holds" {
    need_library simdjson
    run_cases json
}

@test "Nsight Systems' exports give what was planted in them" {
    need_library sqlite simdjson
    run_cases nsight sqlite3
}

@test "archives and folders give what their files give, and other tools' files are named" {
    need_library simdjson sqlite libarchive
    need_program zstd
    run_cases files sqlite3 lzma bz2
}
