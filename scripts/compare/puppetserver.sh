#!/bin/bash
# Our agent against a real puppetserver: it enrols, converges the shop's worker, shares its certificate with Puppet's
# agent, and outlives a broken deploy and the server. It needs root, a build and Debian's puppetserver, takes minutes,
# and changes only a throwaway copy of the machine.
#
#   scripts/compare/puppetserver.sh SHARED MODULES
#
# SHARED holds conformance/ and tools/. MODULES is a folder with stdlib, concat, inifile and host_core.
set -uo pipefail

if [ "${1:-}" != --inside ] && [ "${1:-}" != --served ]; then
  [ $# -eq 2 ] || { echo "usage: $0 SHARED MODULES" >&2; exit 64; }
  shared=$(realpath "$1")
  exec "$shared/tools/throwaway-host" --hostname worker01.ams.shop.example \
    "$(realpath "$0")" --inside "$shared" "$(realpath "$2")"
fi

[ "$(findmnt -no FSTYPE /)" = overlay ] || { echo "$0: this part runs only on a throwaway host" >&2; exit 64; }
production=/srv/environments/production

if [ "$1" = --inside ]; then
  set -e
  umask 022
  mkdir -p /srv/environments /etc/facter/facts.d
  cp -R "$2/conformance/repos/shop" $production
  mkdir -p $production/modules/extra/files/tree/deep
  for module in stdlib concat inifile host_core; do cp -RL "$3/$module" $production/modules/; done
  echo datacenter=ams > /etc/facter/facts.d/datacenter.txt
  rm -rf /etc/sudoers.d

  # What the shop does not use: a tree with a link and an odd name, a fragment's source, and a remote bucket.
  cd $production/modules/extra/files
  echo one > 'tree/deep/é #+%41'
  echo fragment > fragment
  ln -s deep tree/link
  cat > $production/manifests/with_extras.pp <<'PUPPET'
filebucket { 'remote': path => false }
file { '/srv/tree': source => ['puppet:///modules/extra/none', 'puppet:///modules/extra/tree'], recurse => true }
file { '/srv/kept': content => Deferred('to_json', [[1]]), backup => 'remote' }
concat { '/srv/joined': }
concat::fragment { 'joined': target => '/srv/joined', source => 'puppet:///modules/extra/fragment' }
PUPPET
  echo old > /srv/kept

  # Static catalogs need these two commands. They stay off until the environment's own setting is taken out.
  echo 'static_catalogs = false' >> $production/environment.conf
  printf '#!/bin/sh\necho release1\n' > /srv/code-id
  printf '#!/bin/sh\ncat "/srv/environments/$1/$3"\n' > /srv/code-content
  chmod +x /srv/code-id /srv/code-content
  echo 'versioned-code: { code-id-command: "/srv/code-id", code-content-command: "/srv/code-content" }' \
    > /etc/puppet/puppetserver/conf.d/versioned-code.conf
  exec "$2/tools/with-puppetserver" /srv/environments "$(realpath "$0")" --served
fi

bunraku=$(dirname "$0")/../../dist/bunraku.cjs
node=(--server "$(hostname)" --certname worker02.ams.shop.example --ssldir /srv/node/ssl --vardir /srv/node)
failures=0

check() {
  if [ "$2" = "$3" ]; then echo "ok: $1"; else echo "FAILED: $1: wanted '$2', got '$3'"; failures=$((failures + 1)); fi
}
# Prints the exit code and where the catalog came from.
agent() {
  "$bunraku" agent --onetime --detailed-exitcodes --debug "${node[@]}" "$@" > /srv/log 2>&1
  echo -n "$? "
  grep -v -e '^Debug' -e '^Notice: [A-Z][a-z_]*\[' /srv/log >&2
  "$bunraku" status "${node[@]}" "$@" --render-as json | jq -r '"\(.catalog.source) \(.catalog.problem)"'
}
extras() { cat /srv/tree/link/* /srv/joined /srv/kept | xargs; }

check 'the first run enrols and converges' '2 fresh null' "$(agent)"
check 'the worker runs' 0 "$(/etc/init.d/shop-worker status > /dev/null; echo $?)"
check 'a tree, a fragment and a deferred call' 'one fragment [1]' "$(extras)"
check 'the server took the backup' 1 "$(grep -c 'PUT .*file_bucket_file.*: 200' /srv/log)"
check 'the server took the report' 1 "$(grep -c 'PUT .*/report/.*: 200' /srv/log)"
check 'the second run changes nothing' '0 fresh null' "$(agent)"
echo "requests in a steady run: $(grep -cE '^Debug: (GET|POST|PUT|HEAD) ' /srv/log)"
check "Puppet's agent uses the same certificate, and finds nothing to change" 0 "$(puppet agent --test "${node[@]}" > /dev/null; echo $?)"

puppet ssl bootstrap "${node[@]}" --certname worker03.ams.shop.example --ssldir /srv/theirs >&2
check 'a node that Puppet enrolled needs nothing more' '0 fresh null' \
  "$(agent --noop --certname worker03.ams.shop.example --ssldir /srv/theirs --statedir /srv/theirs/state)"
check 'an unknown environment gives way to the default' '0 fresh null' "$(agent --environment none --crl_refresh_interval 0)"

sed -i /^static_catalogs/d $production/environment.conf
rm -r /srv/tree
# With an empty cache of its own, so that every file is fetched.
check 'a static catalog' '2 fresh null' "$(agent --statedir /srv/static)"
check 'gets its files by code_id' 'one fragment [1] yes' \
  "$(extras) $(grep -q 'static_file_content.*: 200' /srv/log && echo yes)"

echo "fail('typo')" > $production/manifests/with_typo.pp
echo two > $production/modules/extra/files/fragment
rm -r /srv/tree /srv/joined
check 'a compile error falls back' '2 cached compile_failed' "$(agent)"
check 'with the old files' 'one fragment [1]' "$(extras)"
check 'the server took that report too' 1 "$(grep -c 'PUT .*/report/.*: 200' /srv/log)"
check 'and the report of a run with no catalog' '1 none compile_failed 1' \
  "$(agent --no-usecacheonfailure) $(grep -c 'PUT .*/report/.*: 200' /srv/log)"

kill -KILL "$PUPPETSERVER_PID"
rm -r /srv/tree /srv/joined /etc/shop/worker.ini
check 'no server falls back' '2 cached unreachable' "$(agent)"
check 'with all its files' 'one fragment [1]' "$(extras)"
exit $((failures > 0))
