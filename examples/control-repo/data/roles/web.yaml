---
profile::base::notices:
  - --Nothing is served from here.
  - Web sites are under srv.

profile::web::sites:
  www:
    workers: 4
  docs:
    port: 8081
    heading: Documentation
