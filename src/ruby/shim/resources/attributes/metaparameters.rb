# frozen_string_literal: true

module Bunraku
  module Resources
    # The attributes of every type, as module code sees them. The engine validates them and acts on them.
    module Metaparameters
      RELATIONSHIPS = %i[require subscribe before notify].freeze
      NAMES = [:noop, :schedule, :audit, :loglevel, :alias, :tag, *RELATIONSHIPS, :stage].freeze

      CLASSES = NAMES.to_h do |name|
        attribute = Class.new(Puppet::Parameter)
        attribute.name = name
        attribute.metaparam = true
        [name, attribute]
      end.freeze

      CLASSES[:noop].munge { |value| @resource.noop = value.to_s == 'true' }
      CLASSES[:loglevel].munge { |level| level.to_s == 'verbose' ? :info : level.to_sym }
      CLASSES[:loglevel].defaultto(:notice)
      CLASSES[:tag].munge { |tags| [tags].flatten }
      RELATIONSHIPS.each do |name|
        CLASSES[name].munge do |targets|
          [targets].flatten.map do |target|
            target.is_a?(Puppet::Resource) ? target : Puppet::Resource.new(target.to_s)
          end
        end
      end
    end
  end
end
