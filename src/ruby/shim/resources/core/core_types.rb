# frozen_string_literal: true

module Bunraku
  module Resources
    # The core types, as module code sees them. They are implemented outside Ruby, so most are only a name and a key.
    module CoreTypes
      KEYS = {
        component: :name, exec: :command, file: :path, filebucket: :name, group: :name, notify: :name, package: :name,
        resources: :name, schedule: :name, service: :name, stage: :name, tidy: :path, user: :name
      }.freeze

      # Modules add providers to these, so each has a whole implementation here too.
      EXTENSIBLE = %i[package service user group].freeze

      def self.load(name)
        if EXTENSIBLE.include?(name)
          require_relative name.to_s
        else
          Puppet::Type.newtype(name) do
            include StandIn
            newparam(KEYS[name], namevar: true)
            define_singleton_method(:providers?) { false }
          end
          require_relative 'file_attributes' if name == :file
        end
        Registry::TYPES[name]
      end
    end
  end
end
