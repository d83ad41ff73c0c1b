# frozen_string_literal: true

module Puppet
  module Util
    # Modules ask for the level before they build a costly message, and a few log through this.
    module Log
      class << self
        def level
          Puppet[:log_level].to_sym
        end

        def levels
          LOG_LEVELS
        end

        def sendlevel?(wanted)
          levels.index(wanted) >= levels.index(level)
        end

        def create(fields)
          Puppet.send_log(fields.fetch(:level), fields.fetch(:message), fields[:source]&.to_s)
        end
        alias new create
      end
    end
  end
end
