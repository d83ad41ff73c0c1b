# @summary One web site: its settings and its pages.
define profile::web::site (
  Integer[1024, 65535] $port,
  String[1]            $heading,
  Integer[1]           $workers = 1,
) {
  $documents = "${::root}/srv/${title}"

  file { "${profile::web::config}/${title}.conf":
    ensure  => file,
    mode    => '0644',
    content => profile::settings({ 'port' => $port, 'workers' => $workers, 'documents' => "srv/${title}" }),
    notify  => Exec['index the sites'],
  }

  file {
    $documents:
      ensure => directory;
    "${documents}/index.html":
      content => "<link rel=\"stylesheet\" href=\"style.css\">\n<h1>${heading}</h1>\n";
    "${documents}/style.css":
      source => 'puppet:///modules/profile/style.css';
  }
}
