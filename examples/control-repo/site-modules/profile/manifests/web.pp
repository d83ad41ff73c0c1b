# @summary A set of web sites, and an index of them that is rebuilt when one changes.
# @param sites The sites by name.
class profile::web (
  Hash[String[1], Profile::Site] $sites,
) {
  $config = "${::root}/etc/sites"

  file { $config:
    ensure  => directory,
    recurse => true,
    purge   => true,
    notify  => Exec['index the sites'],
  }

  $sites.each |$site, $settings| {
    profile::web::site { $site:
      * => $settings,
    }
  }

  exec { 'index the sites':
    command     => 'ls sites > sites.index',
    cwd         => "${::root}/etc",
    path        => ['/usr/bin', '/bin'],
    refreshonly => true,
  }
}
