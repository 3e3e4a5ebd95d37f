#!/bin/sh
# Runs tfmod in each git repository of a folder, and commits what it changes on a new branch.
#
#     migrate-repositories.sh FOLDER BRANCH [TFMOD ARGUMENTS...]     (default arguments: fix)
#
# Prints a row for each repository and goes on past a bad one. Exits 1 if any was skipped or failed.
# Nothing is pushed. Each repository's output is kept in its git directory, as tfmod.log.
set -u

[ $# -ge 2 ] && [ -d "$1" ] || { echo "usage: $0 FOLDER BRANCH [TFMOD ARGUMENTS...]" >&2; exit 2; }
folder=$1 branch=$2
shift 2
[ $# -gt 0 ] || set -- fix

# Prints the result. Fails if the repository needs a person before it can be migrated.
migrate() (
    cd "$repository" && [ -e .git ] || { echo "skipped: not a git repository"; exit 1; }
    log=$(git rev-parse --absolute-git-dir)/tfmod.log || { echo "failed: git cannot read it"; exit 1; }
    [ -z "$(git status --porcelain)" ] || { echo "skipped: uncommitted changes"; exit 1; }
    git switch --quiet --create "$branch" 2>"$log" || { echo "skipped: cannot create $branch"; exit 1; }

    tfmod "$@" >"$log" 2>&1
    case $? in
        0) left="" ;;
        1) left=", findings remain" ;;
        *) echo "failed: see $log"; exit 1 ;;
    esac

    if git diff --quiet; then
        git checkout --quiet - && git branch --quiet --delete "$branch"
        echo "unchanged$left"
    else
        git commit --quiet --all --message "Apply tfmod $*" >>"$log" 2>&1 || { echo "failed: see $log"; exit 1; }
        echo "committed$left"
    fi
)

status=0
printf '%-40s %s\n' REPOSITORY RESULT
for repository in "$folder"/*/; do
    result=$(migrate "$@") || status=1
    printf '%-40s %s\n' "$(basename "$repository")" "$result"
done
exit $status
