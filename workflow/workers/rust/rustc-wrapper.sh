#!/bin/sh
# Cargo starts every rustc through this script. provision/shared_folder.py sets its variables.

# Our crate is compiled in the place of criterion's source. Cargo's graph of crates stays as it is,
# so every other crate gets the versions and the features that `cargo bench` would give it.
case "${BENCH_CRITERION:+${CARGO_PKG_NAME-}} $* " in
"criterion "*" --crate-type lib "* | "codspeed-criterion-compat-walltime "*" --crate-type lib "*)
    for word; do
        shift
        case $word in
        --edition=*) ;;
        regex=*) set -- "$@" "$word" --cfg=has_regex ;;
        *.rs) set -- "$@" "$BENCH_CRITERION" ;;
        *) set -- "$@" "$word" ;;
        esac
    done
    case $CARGO_PKG_NAME-$CARGO_PKG_VERSION_MAJOR in
    criterion-0) release=$CARGO_PKG_VERSION_MINOR ;;
    criterion-*) release=99 ;;
    *) release=5 ;; # CodSpeed's has the API of 0.5.
    esac
    for minor in 3 4 5 6 7 8; do
        [ $minor -le "$release" ] && set -- "$@" --cfg=since_0_$minor
    done
    set -- "$@" --edition=2021 --cap-lints=allow ${BENCH_OWN_ALLOCATOR:+--cfg=own_allocator}
    ;;
esac

eval "set -- \"\$@\" ${BENCH_FLAGS-}"

# Only the program that was asked for keeps the inputs of its link. A build script is linked too.
if [ -n "${BENCH_DRAFT-}" ] && [ -n "${CARGO_TARGET_TMPDIR-}${CARGO_BIN_NAME-}" ] &&
    [ "${CARGO_BIN_NAME-}" = "${BENCH_BIN-}" ]; then
    printf '%s\n' "$@" >"$BENCH_DRAFT/arguments"
    [ -z "${BENCH_KEEP_LINK-}" ] || export LLD_REPRODUCE="$BENCH_DRAFT/link.tar"
fi
exec "$@"
