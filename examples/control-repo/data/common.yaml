---
lookup_options:
  profile::base::notices:
    merge:
      strategy: deep
      knockout_prefix: '--'
  profile::web::sites:
    merge: deep

profile::base::notices:
  - This machine is managed by bunraku.
  - Nothing is served from here.

profile::web::sites:
  www:
    port: 8080
    heading: Welcome
