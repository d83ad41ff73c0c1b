# frozen_string_literal: true

module Bunraku
  # Makes a real Hash fetch its entries as they are read, so that `facts['os']` computes no other fact.
  # Anything but reading one key fetches them all.
  module LazyHash
    KEYED = %i[[] fetch dig key? has_key? include? member?].freeze
    # Hash's own methods read another hash without calling any method of it.
    BINARY = %i[merge merge! update replace == eql? < <= > >=].freeze
    SERIALIZERS = %i[to_json to_pson to_yaml].freeze

    # `ahead` has entries that need not be asked for, and nil for keys that are not there.
    def self.for(number, ahead = nil)
      hash = {}.extend(self)
      hash.instance_variable_set(:@lazy_number, number)
      hash.instance_variable_set(:@lazy_ahead, ahead)
      hash
    end

    KEYED.each do |name|
      define_method(name) do |key, *rest, &block|
        fetch_entry(key) if @lazy_number && !stored?(key)
        super(key, *rest, &block)
      end
    end

    whole = Hash.instance_methods(false) + Enumerable.instance_methods + SERIALIZERS + %i[dup clone freeze]
    (whole.uniq - KEYED).each do |name|
      define_method(name) do |*args, &block|
        fetch_all
        super(*args, &block)
      end
      ruby2_keywords(name)
    end

    def fetch_all
      return unless @lazy_number

      entries = Bridge.call('hash.all', self)
      %i[@lazy_number @lazy_ahead].each { |name| remove_instance_variable(name) }
      replace(entries.merge(self))
    end

    # Until it has been fetched whole nothing can have changed it, so the other side can use its own.
    def respond_to_missing?(name, _include_private = false)
      name == :to_wire && !@lazy_number.nil?
    end

    def method_missing(name, *)
      respond_to_missing?(name) ? [:Held, @lazy_number] : super
    end

    private

    define_method(:stored?, Hash.instance_method(:key?).then { |has| proc { |key| has.bind_call(self, key) } })

    def fetch_entry(key)
      found = @lazy_ahead&.key?(key) ? [@lazy_ahead[key]].compact : Bridge.call('hash.get', self, key)
      Hash.instance_method(:store).bind_call(self, key, found[0]) unless found.empty?
    end

    # Fetches a lazy hash that is an argument.
    module Arguments
      BINARY.each do |name|
        define_method(name) do |*others, &block|
          others.each { |other| other.fetch_all if other.is_a?(LazyHash) }
          super(*others, &block)
        end
      end
    end
    Hash.prepend(Arguments)

    # The same for `Hash[other]`.
    module Copying
      def [](*args)
        args[0].fetch_all if args[0].is_a?(LazyHash)
        super
      end
    end
    Hash.singleton_class.prepend(Copying)
  end
end
