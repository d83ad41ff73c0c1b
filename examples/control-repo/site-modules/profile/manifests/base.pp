# @summary What every node has: its folders and a message of the day.
# @param notices Lines for the message of the day, merged from all levels of the data.
class profile::base (
  Array[String[1]] $notices = [],
) {
  file { [$::root, "${::root}/etc", "${::root}/srv"]:
    ensure => directory,
  }

  file { "${::root}/etc/motd":
    ensure  => file,
    mode    => '0644',
    content => epp('profile/motd.epp', { 'notices' => $notices }),
  }
}
