# frozen_string_literal: true

module Bunraku
  # A stand-in for a value that stays on the other side, such as a Deferred. Its attributes are its methods.
  class Held
    attr_reader :to_s
    alias inspect to_s

    def self.build(number, kind, text)
      case kind
      when 'Timestamp' then Puppet::Pops::Time::Timestamp.from_text(text)
      when 'Timespan' then Puppet::Pops::Time::Timespan.from_text(text)
      when 'SemVer' then SemanticPuppet::Version.from_text(text)
      when 'SemVerRange' then SemanticPuppet::VersionRange.new(text)
      when 'URI' then URI.parse(text)
      when 'Iterator' then Puppet::Pops::Types::Iterator.new(number, text)
      when 'Puppet::LookupContext' then Session.memo[[:lookup, number]] ||= Puppet::Pops::Lookup::Context.new(number)
      else new(number, text)
      end
    end

    def initialize(number, text = nil)
      @number = number
      @to_s = text
    end

    def ==(other)
      other.instance_of?(self.class) && other.to_s == to_s
    end
    alias eql? ==

    def hash
      to_s.hash
    end

    def to_wire
      [:Held, @number]
    end

    def method_missing(name, *)
      member(name).fetch(0) { super }
    end

    def respond_to_missing?(name, _include_private = false)
      !member(name).empty?
    end

    private

    # Ruby probes every object for conversions such as `to_ary`, which are not worth a round trip.
    def member(name)
      name.start_with?('to_') ? [] : Bridge.call('value.member', self, name)
    end
  end
end
