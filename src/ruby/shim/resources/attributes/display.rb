# frozen_string_literal: true

module Bunraku
  module Resources
    # Values as they appear in a change's message: in the syntax of a manifest.
    module Display
      module_function

      def value(value)
        case value
        when nil then ''
        when String, Symbol then quoted(value.to_s.scrub)
        when Array then "[#{value.map { |element| nested(element) }.join(', ')}]"
        when Hash then "{#{value.map { |key, element| "#{nested(key)} => #{nested(element)}" }.join(', ')}}"
        else value.to_s
        end
      end

      def nested(element)
        element.nil? ? 'undef' : value(element)
      end

      def quoted(text)
        text.match?(/[[:cntrl:]]/) ? text.inspect : "'#{text.gsub("'") { "\\'" }}'"
      end
    end
  end
end
