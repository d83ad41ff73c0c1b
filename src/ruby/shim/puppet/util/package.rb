# frozen_string_literal: true

module Puppet
  module Util
    # The order of version strings, as the function `versioncmp` has it.
    module Package
      SEGMENT = /[-.]|\d+|[^-.\d]+/.freeze
      SEPARATORS = %w[- .].freeze

      def self.compare_segments(left, right)
        ranks = [left, right].map { |segment| SEPARATORS.index(segment) || SEPARATORS.size }
        return ranks[0] <=> ranks[1] if ranks[0] != ranks[1]

        numbers = [left, right].all? { |segment| segment.match?(/\A[1-9]/) }
        numbers ? left.to_i <=> right.to_i : left.upcase <=> right.upcase
      end

      module_function

      def versioncmp(left, right, ignore_trailing_zeroes = false) # rubocop:disable Style/OptionalBooleanParameter
        if ignore_trailing_zeroes
          left, right = [left, right].map { |version| version.sub(/\A[^-]*/) { |head| head.sub(/[.0]+\z/, '') } }
        end
        pair = left.scan(SEGMENT).zip(right.scan(SEGMENT)).find { |one, other| other && one != other }
        pair ? Package.compare_segments(*pair) : left <=> right
      end
    end
  end
end
