# frozen_string_literal: true

require 'puppet/provider/parsedfile'

Puppet::Type.type(:entry).provide(:parsed, parent: Puppet::Provider::ParsedFile, default_target: File::NULL) do
  text_line :comment, match: /^\s*(#|$)/
  record_line :parsed, fields: %w[name address aliases], optional: %w[aliases], rts: true
end
