# frozen_string_literal: true

module Puppet
  module Pops
    module Types
      class PSensitiveType
        # A value that is never printed.
        class Sensitive
          def initialize(value)
            @value = value
          end

          def unwrap
            @value
          end

          def to_s
            'Sensitive [value redacted]'
          end

          def inspect
            "#<#{self}>"
          end

          def ==(other)
            other.is_a?(Sensitive) && other.unwrap == @value
          end
          alias eql? ==

          def hash
            @value.hash
          end

          def to_wire
            [:Sensitive, @value]
          end
        end
      end
    end
  end
end
