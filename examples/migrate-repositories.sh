#!/bin/sh
# Runs tfmod in each git repository of a folder, and commits what it changes on a new branch.
#
#     migrate-repositories.sh FOLDER BRANCH [TFMOD ARGUMENTS...]     (default arguments: fix)
#
# Prints a row for each repository and goes on past a bad one. Exits 1 if any was skipped or failed.
# Nothing is pushed, and each repository is left on the branch that it was on. Its output is kept in its git
# directory, as tfmod.log. A path after --rules starts from here, and any other path from each repository.
set -u

[ $# -ge 2 ] && [ -d "$1" ] || { echo "usage: $0 FOLDER BRANCH [TFMOD ARGUMENTS...]" >&2; exit 2; }
folder=$1 branch=$2
shift 2
[ $# -gt 0 ] || set -- fix
subject="Apply tfmod $*"

previous=""
for argument do
    shift
    case $previous,$argument in
        --rules,/* | *,--rules=/*) ;;
        --rules,*) argument=$PWD/$argument ;;
        *,--rules=*) argument=--rules=$PWD/${argument#--rules=} ;;
    esac
    set -- "$@" "$argument"
    previous=$argument
done

# Runs tfmod and commits, on the new branch. Prints the result.
apply() {
    tfmod "$@" >"$log" 2>&1
    case $? in
        0) left="" ;;
        1) left=", findings remain" ;;
        *) return 1 ;;
    esac
    git add --all || return 1
    if git diff --cached --quiet; then
        echo "unchanged$left"
    else
        git commit --quiet --message "$subject" >>"$log" 2>&1 && echo "committed$left"
    fi
}

# Prints the result. Fails if the repository needs a person before it can be migrated.
migrate() (
    cd "$repository" && [ -e .git ] || { echo "skipped: not a git repository"; exit 1; }
    log=$(git rev-parse --absolute-git-dir)/tfmod.log || { echo "failed: git cannot read it"; exit 1; }
    [ -z "$(git status --porcelain --untracked-files=normal)" ] || { echo "skipped: uncommitted changes"; exit 1; }
    start=$(git rev-parse --quiet --verify HEAD) || { echo "skipped: no commit yet"; exit 1; }
    git switch --quiet --create "$branch" 2>"$log" || { echo "skipped: cannot create $branch"; exit 1; }

    apply "$@"
    failed=$?
    if [ $failed -ne 0 ]; then
        echo "failed: see $log"
        # The tree was clean, so this drops only the part that tfmod wrote.
        git add --all && git reset --quiet --hard
    fi
    git checkout --quiet - || exit 1
    [ "$(git rev-parse "refs/heads/$branch")" != "$start" ] || git branch --quiet --delete "$branch"
    exit $failed
)

status=0
printf '%-40s %s\n' REPOSITORY RESULT
for repository in "$folder"/*/; do
    result=$(migrate "$@") || status=1
    printf '%-40s %s\n' "$(basename "$repository")" "$result"
done
exit $status
