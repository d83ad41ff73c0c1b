# frozen_string_literal: true

module Puppet
  module Util
    # The difference between two files, from the program that the `diff` setting names.
    module Diff
      module_function

      def diff(old, new)
        return '' if Puppet[:diff].to_s.empty?

        Execution.execute([Puppet[:diff], *Puppet[:diff_args].to_s.split, old, new], failonfail: false, combine: false)
      end
    end
  end
end
