# Go starts each test binary through this, in its package's folder. Beside the binary's cover
# profile it keeps what the profile lacks: the tests' files, the modules, and what was linked.
case $1 in *.test) ;; *) exec "$@" ;; esac
work=$(mktemp -d "${0%/*}/go/XXXXXX") || exec "$@"

binary=$1
shift
profile=$work/profile
for argument; do
  case $argument in -test.coverprofile=*) profile=${argument#*=} ;; esac
done

linked='{{if .Module}}{{if .Module.Main}}{{range .GoFiles}}linked	{{$.Dir}}/{{.}}
{{end}}{{end}}{{end}}'
{
  echo
  printf 'test\t%s\n' "$PWD"/*_test.go
  go list -m -f 'module	{{.Path}}	{{.Dir}}'
  go list -e -deps -test -f "$linked"
} >"$work.txt" 2>/dev/null </dev/null

# A program that the tests build and run is covered as a whole, and leaves its counters here.
module=$(go list -f '{{.Module.Path}}' 2>/dev/null </dev/null)
mkdir "$work/children"
GOFLAGS="$GOFLAGS -coverpkg=$module/..." GOCOVERDIR=$work/children \
  "$binary" -test.coverprofile="$profile" "$@"
status=$?

{
  cat "$profile"
  if [ -n "$(ls "$work/children")" ]; then
    GOFLAGS= go tool covdata textfmt -i "$work/children" -o "$work/more" && cat "$work/more"
  fi
} >>"$work.txt" 2>/dev/null
exit $status
