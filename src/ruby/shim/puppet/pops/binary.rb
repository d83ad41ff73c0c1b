# frozen_string_literal: true

module Puppet
  module Pops
    module Types
      class PBinaryType
        # Bytes, which print as Base64.
        class Binary
          attr_reader :binary_buffer

          class << self
            def from_base64(text)
              new(text.unpack1('m'))
            end

            def from_base64_strict(text)
              new(text.unpack1('m0'))
            end

            def from_base64_urlsafe(text)
              from_base64(text.tr('-_', '+/'))
            end

            alias from_binary_string new
            alias from_string new
          end

          def initialize(bytes)
            @binary_buffer = bytes.b
          end

          def to_s
            [@binary_buffer].pack('m0')
          end

          def relaxed_to_s
            [@binary_buffer].pack('m')
          end

          def urlsafe_to_s
            to_s.tr('+/', '-_')
          end

          def length
            @binary_buffer.bytesize
          end

          def ==(other)
            other.is_a?(Binary) && other.binary_buffer == @binary_buffer
          end
          alias eql? ==

          def hash
            @binary_buffer.hash
          end

          def to_legacy
            to_s
          end

          def to_wire
            [:Binary, to_s]
          end
        end
      end
    end
  end
end
